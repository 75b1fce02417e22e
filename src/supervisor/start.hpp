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

/// Raise it with any change to that. A library that meets a program of another protocol forks instead.
inline constexpr const char* protocol = "3";
inline constexpr const char* ready_word = "ready";

/// What the supervisor's process runs, given PROTOCOL and FILES.
using Main = void (*)(const std::vector<std::string>&);

struct Started {
  platform::Child process;
  platform::File channel;  ///< it closes when the supervisor has nothing more to wait for
};

/// `wrapper` goes before the program, if there is one. Throws Error, and then no process has `files`.
Started start(Main main, const Order& order, const platform::Files& files,
              const platform::Command& wrapper = {});

/// The same for a supervisor that goes on as nobody's child. Returns once it has closed the channel.
void start_detached(Main main, const Order& order, const platform::Files& files,
                    const platform::Command& wrapper = {});

/// Hands the claim of a run or a hold to a detached supervisor, which keeps it as `keep_claim` says. So a job
/// that replaces this process finds no child that it does not know of. `dir` is as for Order.
void hand_over(Main main, claims::RecordFile& claim, std::optional<int> pid, const Options& options,
               const std::string& dir = "");

/// What a supervisor needs of the options.
Options options_for_child(const Options& options);

}  // namespace gpudibs::supervisor
