#pragma once

#include <string>
#include <vector>

// The supervisor's process. It inherits a channel; then for a sweep's job its log, its attempt's file and the
// journal, and for a run perhaps its standard error; and then the claim's files. The messages on the channel
// are these, where a word is empty if it does not apply, and SOURCE is a saved machine:
//
//   supervisor: ready
//   caller:     keep PID SOURCE OUTPUT; the claim    for a run or a hold
//   caller:     run SOURCE; the claim; the JobSpec   for a sweep's job, and then any of: stop SIGNAL, peak
//   BYTES supervisor: the error with which writing the journal failed, or 0
//
// For a background job it inherits only the channel and the job's file:
//
//   caller:     submit; the JobOrder
//   supervisor: closes the channel once the job has its place
namespace gpudibs::jobs {

/// Raise it with any change to those. A library that meets a program of another protocol forks instead.
inline constexpr const char* supervisor_protocol = "2";

inline constexpr const char* ready_word = "ready";
inline constexpr const char* keep_word = "keep";
inline constexpr const char* run_word = "run";
inline constexpr const char* submit_word = "submit";
inline constexpr const char* stop_word = "stop";
inline constexpr const char* peak_word = "peak";

/// The body of `gpudibs supervise PROTOCOL FILES`, where FILES is how many it inherits. Throws InputError if
/// it was not started by `start_supervisor`.
void supervise(const std::vector<std::string>& arguments);

}  // namespace gpudibs::jobs
