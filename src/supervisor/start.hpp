#pragma once

#include <optional>
#include <string>
#include <vector>

#include "claims/store/record_file.hpp"
#include "model/job.hpp"
#include "platform/child.hpp"

// Starting a supervisor: the small process that sees one claim or job to its end, whatever becomes of its
// caller. It is `gpudibs supervise PROTOCOL FILES`, or a fork of this process where that program can't be
// found. It inherits a channel and then the files that its Order names. It says `ready`, and is then sent the
// Order.
namespace gpudibs::supervisor {

/// The version of how a supervisor is started: raise it with any change to its arguments, files or Order. A
/// library that finds a `gpudibs` program of another version forks instead.
inline constexpr const char* protocol = "4";
inline constexpr const char* ready_word = "ready";

/// The supervisor's main function. It is given the two arguments of `gpudibs supervise`.
using Main = void (*)(const std::vector<std::string>&);

struct Started {
  platform::Child process;
  platform::File channel;  ///< the supervisor closes this once its caller need wait no longer
};

/// Starts a supervisor as our child, under the command `wrapper` if one is given, and sends it `order`.
/// Throws Error, and then no other process has `files`.
Started start(Main main, const Order& order, const platform::Files& files,
              const platform::Command& wrapper = {});

/// Like `start`, but the supervisor detaches from this process. Returns once it has closed the channel.
void start_detached(Main main, const Order& order, const platform::Files& files,
                    const platform::Command& wrapper = {});

/// Hands the claim of a run or a hold to a supervisor, which calls `keep_claim`. That is detached, so that a
/// job which replaces this process finds no unknown child. The run's folder `dir` is removed if left empty.
void hand_over(Main main, claims::RecordFile& claim, std::optional<int> pid, const Options& options,
               const std::string& dir = "");

/// The part of `options` that can be sent to a supervisor.
Options options_for_child(const Options& options);

}  // namespace gpudibs::supervisor
