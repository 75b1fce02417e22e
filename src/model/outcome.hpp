#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/names.hpp"
#include "gpudibs/sweep.hpp"

// How one attempt at a job ended. Every state, cause and exit code is derived from this.
namespace gpudibs {

enum class Ending : std::uint8_t {
  exited,  ///< its work ran to its own end, so its status decides
  fault,   ///< it failed in a way that its status does not show
  time_limit,
  stopped,   ///< it was told to stop, as by Ctrl-C or a shutdown
  gave_way,  ///< it yielded its GPUs
  lost,      ///< nobody saw its end
  cancelled,
  dependency,  ///< a job that it waited for did not succeed
};

inline constexpr Names<Ending, 8> ending_names{
    "ending", {"exited", "fault", "time_limit", "stopped", "gave_way", "lost", "cancelled", "dependency"}};
inline constexpr Names<JobState, 6> job_state_names{
    "state", {"waiting", "running", "done", "failed", "interrupted", "cancelled"}};

/// What was seen of a job that failed. Text is empty where nothing was.
struct Evidence {
  bool out_of_gpu_memory = false;   ///< its output ends with a message that says so
  std::string neighbour{};          ///< the largest other process on its GPUs, and what that had
  bool out_of_host_memory = false;  ///< it was killed just as the kernel killed something for that reason
  std::string gpu_fault{};
  std::string signal{};     ///< the name of the one that killed it
  std::string exception{};  ///< the last line of its traceback

  bool operator==(const Evidence&) const = default;
};

struct Outcome {
  Ending ending = Ending::exited;
  std::string detail{};           ///< a sentence about the ending, or a remark on a job that exited
  std::optional<Time> started{};  ///< absent if it never did
  Time ended{};
  std::string gpus{};
  std::optional<Bytes> peak{};
  std::optional<int> status{};  ///< as a shell gives it
  Evidence evidence{};

  [[nodiscard]] Seconds duration() const { return ended - started.value_or(ended); }
  bool operator==(const Outcome&) const = default;
};

JobState state_of(const Outcome& outcome);

/// Nothing unless the job failed and there is evidence.
std::optional<Cause> cause_of(const Outcome& outcome);

/// The ending that gives this state, for formats of version 1, which stored the state itself.
Ending ending_for(JobState state, std::optional<int> status);

/// `failed (137)`, or just the state.
std::string describe_state(JobState state, std::optional<int> status);

constexpr bool has_ended(JobState state) {
  return state != JobState::waiting && state != JobState::running;
}

}  // namespace gpudibs
