#pragma once

#include <optional>
#include <string>
#include <vector>

#include "claims/store/record_file.hpp"
#include "model/job.hpp"
#include "platform/own_helper.hpp"

// Starting a supervisor: the small process that sees one claim or job to its end, even if its caller dies. It
// runs as `gpudibs supervise PROTOCOL FILES`, or is a fork of this process if that program can't be found. It
// inherits a channel to its caller, and then the files that its instructions (an Order) name. It writes
// `ready` on the channel, and is then sent the Order.
namespace gpudibs::supervisor {

/// The version of the protocol for starting a supervisor: raise it with any change to the arguments,
/// inherited files or Order. If the `gpudibs` program has another version, the library forks a supervisor
/// instead.
inline constexpr const char* protocol = "5";

/// The supervisor's main function. It is given the two arguments of `gpudibs supervise`.
using Main = void (*)(const std::vector<std::string>&);

/// Starts a supervisor as our child, under the command `wrapper` if one is given. It inherits `files`, and is
/// sent `order`. Throws Error on failure, and then no child is left with `files` open. The supervisor closes
/// the channel once its caller need wait no longer.
platform::Helper start(Main main, const Order& order, const platform::Files& files,
                       const platform::Command& wrapper = {});

/// Like `start`, but the supervisor detaches from this process. Returns once it has closed the channel.
void start_detached(Main main, const Order& order, const platform::Files& files,
                    const platform::Command& wrapper = {});

/// Hands the claim of `gpudibs run` or `gpudibs hold` to a supervisor, which calls `keep_claim`. The
/// supervisor is detached, so that a job that this process then execs finds no unknown child. The job's
/// folder `dir` is removed if left empty.
void hand_over(Main main, claims::RecordFile& claim, std::optional<int> pid, const Options& options,
               const std::string& dir = "");

/// The part of `options` that can be sent to a supervisor.
Options options_for_child(const Options& options);

}  // namespace gpudibs::supervisor
