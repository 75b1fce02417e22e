#include "jobs/stopper.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <thread>

#include "platform/process.hpp"

namespace gpudibs::jobs {
namespace {

/// A process can fork between being found and being killed, so it takes more than one round.
constexpr std::size_t kill_rounds = 10;
constexpr Seconds kill_period{0.5};

}  // namespace

Stopper::Stopper(JobMarks job, std::deque<platform::Signal> signals, Seconds patience)
    : job_(std::move(job)), signals_(std::move(signals)), patience_(patience), processes_{job_.first} {
  signals_.insert(signals_.end(), kill_rounds, platform::kill_signal);
}

bool Stopper::step() {
  std::erase_if(processes_, [](const ProcessId& process) { return !platform::is_running(process); });
  const bool due = platform::Clock::now() >= next_;
  if (due || processes_.empty()) find_processes();
  if (processes_.empty() || signals_.empty()) return false;
  if (!due) return true;
  for (const ProcessId& process : processes_) platform::send_signal(process.pid, signals_.front());
  next_ = platform::after(signals_.front() == platform::kill_signal ? kill_period : patience_);
  signals_.pop_front();
  return true;
}

void Stopper::finish() {
  while (step()) std::this_thread::sleep_for(period);
}

/// Parents come before their children, so that a script does not go on to its next line.
void Stopper::find_processes() {
  std::multimap<std::pair<std::uint64_t, int>, platform::ProcessInfo> by_age;
  for (const int pid : platform::all_pids()) {
    const std::optional<platform::ProcessInfo> info = platform::process_info(pid);
    if (info && !info->ended && pid != platform::own_pid() && info->start_time >= job_.first.start_time)
      by_age.emplace(std::pair(info->start_time, pid), *info);
  }
  // A sweep's supervisors must stop their own jobs, or they would take one that saves and exits for done.
  const bool killing = signals_.empty() || signals_.front() == platform::kill_signal;
  std::set<int> pids;
  std::set<int> parents;
  for (const ProcessId& process : processes_) pids.insert(process.pid);
  for (const auto& [key, info] : by_age) {
    const int pid = key.second;
    const bool is_supervisor = info.name == supervisor_name;
    const bool belongs =
        pids.contains(pid) || parents.contains(info.parent) ||
        (job_.leads_group && info.group == job_.first.pid) ||
        (!job_.claim.empty() && !is_supervisor && platform::variable_of(pid, "GPUDIBS_CLAIM") == job_.claim);
    if (belongs && (killing || !is_supervisor)) parents.insert(pid);
    if (belongs && pids.insert(pid).second)
      processes_.push_back({pid, info.start_time, job_.first.pid_namespace});
  }
}

}  // namespace gpudibs::jobs
