#include "model/outcome.hpp"

#include <algorithm>
#include "base/format.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"

namespace gpudibs {

JobState state_of(const Outcome& outcome) {
  switch (outcome.ending) {
    case Ending::exited: return outcome.status == 0 ? JobState::done : JobState::failed;
    case Ending::fault:
    case Ending::escaped:
    case Ending::time_limit: return JobState::failed;
    case Ending::cancelled:
    case Ending::dependency: return JobState::cancelled;
    default: return JobState::interrupted;
  }
}

// Root causes are tested before their effects: a faulty GPU also makes a job raise an exception.
std::optional<Cause> cause_of(const Outcome& outcome) {
  if (state_of(outcome) != JobState::failed) return std::nullopt;
  const Evidence& seen = outcome.evidence;
  if (outcome.ending == Ending::time_limit) return Cause{CauseKind::time_limit, outcome.detail};
  if (outcome.ending == Ending::escaped) return Cause{CauseKind::escape, outcome.detail};
  if (outcome.ending == Ending::fault && !seen.out_of_host_memory)
    return outcome.detail.empty() ? std::nullopt : std::optional(Cause{CauseKind::other, outcome.detail});
  if (!seen.gpu_fault.empty()) return Cause{CauseKind::gpu_fault, seen.gpu_fault};
  if (seen.out_of_host_memory) return Cause{CauseKind::host_memory, "killed for lack of host memory"};
  // A C++ program that runs out of GPU memory prints the error and aborts. If any other signal killed the
  // job, an out-of-memory message in its output is not the cause.
  if (seen.out_of_gpu_memory && (seen.signal.empty() || seen.signal == "SIGABRT")) {
    if (seen.neighbour.empty()) return Cause{CauseKind::gpu_memory, "out of GPU memory"};
    return Cause{CauseKind::gpu_memory_shared, "out of GPU memory, while " + seen.neighbour};
  }
  if (!seen.signal.empty()) return Cause{CauseKind::signal, "killed by " + seen.signal};
  if (!seen.exception.empty()) return Cause{CauseKind::exception, seen.exception};
  return std::nullopt;
}

std::string note_of(const Outcome& outcome) {
  return outcome.detail + (outcome.detail.empty() || outcome.notices.empty() ? "" : "; ") + outcome.notices;
}

void set_fault(Outcome& outcome, const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  outcome.ending = Ending::fault;
  outcome.detail = text::printable(ours != nullptr ? ours->cause() : std::string(error.what()));
}

Ending ending_for(JobState state, std::optional<int> status) {
  if (state == JobState::cancelled) return Ending::cancelled;
  if (state == JobState::interrupted) return Ending::stopped;
  return state == JobState::failed && status.value_or(0) == 0 ? Ending::fault : Ending::exited;
}

std::string describe_state(JobState state, std::optional<int> status) {
  const std::string name(to_string(state));
  return state == JobState::failed && status.value_or(0) != 0
             ? text::format("{} ({})", name, status.value_or(0))
             : name;
}

std::size_t SweepReport::count(JobState state) const {
  return static_cast<std::size_t>(std::ranges::count(jobs, state, &JobResult::state));
}

}  // namespace gpudibs
