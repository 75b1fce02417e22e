#include "supervisor/leftovers.hpp"

#include <algorithm>
#include <array>

namespace gpudibs::supervisor {
namespace {

/// The share of one processor from which a process counts as working. A server that only polls takes less.
constexpr double working_share = 0.02;

constexpr Seconds time_to_obey{1};

}  // namespace

Leftovers::Leftovers(const std::vector<JobProcess>& left, Seconds now) : job_exit_(now) {
  begin_period(left, now);
}

void Leftovers::begin_period(const std::vector<JobProcess>& left, Seconds now) {
  period_start_ = now;
  processor_times_.clear();
  for (const JobProcess& process : left) processor_times_[process.pid] = process.processor_time;
}

/// Whether a `sleep` seen in the first `period` after the job's exit is running or has just ended, so that
/// work may yet follow. Later sleeps don't count, since a loop that only monitors keeps starting new ones.
bool Leftovers::is_delayed(const std::vector<JobProcess>& left) {
  const bool was_delayed = !delays_.empty();
  std::set<int> still;
  for (const JobProcess& process : left) {
    if (process.is_delay && (period_start_ == job_exit_ || delays_.contains(process.pid)))
      still.insert(process.pid);
  }
  delays_ = std::move(still);
  return was_delayed || !delays_.empty();
}

Leftovers::Verdict Leftovers::judge(const std::vector<JobProcess>& left, Seconds now) {
  if (now < next_verdict()) return Verdict::wait;
  std::optional<Seconds> last_work;  // the latest work by any process that is still running
  for (const JobProcess& process : left) {
    const Seconds used = process.processor_time - processor_times_[process.pid];
    if (used >= period * working_share || process.on_gpu) last_work_[process.pid] = now;
    if (const auto found = last_work_.find(process.pid); found != last_work_.end())
      last_work = std::max(last_work, std::optional(found->second));
  }
  const bool delayed = is_delayed(left);
  begin_period(left, now);
  if (delayed) return now - job_exit_ < longest_delay ? Verdict::wait : Verdict::stalled;
  if (last_work && now - *last_work < longest_pause) return Verdict::wait;
  return last_work ? Verdict::stalled : Verdict::idle;
}

bool Leftovers::is_failure(const Exit& exit, Seconds now) const {
  const std::array dismissals{platform::terminate_signal, platform::interrupt_signal,
                              platform::hang_up_signal, platform::broken_pipe_signal, platform::kill_signal};
  const bool dismissed = now - job_exit_ < time_to_obey &&
                         std::ranges::count(dismissals, platform::Signal{exit.status - 128}) > 0;
  return exit.status != 0 && !dismissed;
}

}  // namespace gpudibs::supervisor
