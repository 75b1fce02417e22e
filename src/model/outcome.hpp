#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>

#include "base/names.hpp"
#include "gpudibs/sweep.hpp"

// How one attempt at a job ended. Every state, cause and exit code is derived from an Outcome.
namespace gpudibs {

enum class Ending : std::uint8_t {
  exited,  ///< the job ended by itself, so its exit status decides whether it succeeded
  fault,   ///< the job failed for a reason besides its exit status, such as failing to start
  time_limit,
  stopped,   ///< the job was told to stop, as by Ctrl-C or a shutdown
  gave_way,  ///< the job ran with --yield, and gave up its GPUs to a request that was waiting
  lost,      ///< no gpudibs process saw how the job ended, as after a reboot
  cancelled,
  dependency,  ///< the job never ran, since one that it waited for did not succeed
  escaped,     ///< the job was stopped for using a GPU that is reserved, or that another claim has
};

template <>
inline constexpr Names<Ending, 9> names_of<Ending>{
    "ending",
    {"exited", "fault", "time_limit", "stopped", "gave_way", "lost", "cancelled", "dependency", "escaped"}};

/// Clues to why a job failed. A string is empty if there was no such clue.
struct Evidence {
  bool out_of_gpu_memory = false;   ///< the job's output ends with a GPU out-of-memory error
  std::string neighbour{};          ///< the largest other process on the job's GPUs, and its memory
  bool out_of_host_memory = false;  ///< the job was killed just as the kernel's OOM killer struck
  std::string gpu_fault{};
  std::string signal{};     ///< the name of the signal that killed the job
  std::string exception{};  ///< the last line of the job's Python traceback

  bool operator==(const Evidence&) const = default;
};

struct Outcome {
  Ending ending = Ending::exited;
  std::string detail{};           ///< a sentence for the user on why or how the job ended; may be empty
  std::optional<Time> started{};  ///< absent if the job never started
  Time ended{};
  std::string gpus{};
  std::optional<Bytes> peak{};
  std::optional<int> status{};  ///< the exit status, or 128 plus the number of the fatal signal
  Evidence evidence{};
  std::string notices{};  ///< the warnings about its GPUs that the job got while it ran, joined by "; "

  [[nodiscard]] Seconds duration() const { return ended - started.value_or(ended); }
  bool operator==(const Outcome&) const = default;
};

JobState state_of(const Outcome& outcome);

/// Why a job failed. Nothing if it did not fail, or left no evidence.
std::optional<Cause> cause_of(const Outcome& outcome);

/// The outcome's `detail` and `notices` as one remark, for the job's owner.
std::string note_of(const Outcome& outcome);

/// Makes an outcome say that gpudibs itself met this error.
void set_fault(Outcome& outcome, const std::exception& error);

/// The Ending that `state_of` maps to `state`. For files in format version 1, which stored only the state.
Ending ending_for(JobState state, std::optional<int> status);

constexpr bool has_ended(JobState state) {
  return state != JobState::waiting && state != JobState::running;
}

}  // namespace gpudibs
