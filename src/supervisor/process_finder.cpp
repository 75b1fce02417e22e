#include "supervisor/process_finder.hpp"

#include <map>
#include <set>

#include "platform/process.hpp"
#include "vendors/reader.hpp"

namespace gpudibs::supervisor {
namespace {

bool has_mark(const JobMarks& job, int pid, const platform::ProcessInfo& info) {
  if (info.name == supervisor_name || info.name == reader_name) return false;
  if (job.adopted) return info.parent == platform::own_pid() && pid != job.log_writer;
  if (job.session) return platform::session_of(pid) == job.session && pid != job.log_writer;
  return (job.leads_group && info.group == job.first.pid) ||
         (!job.claim.empty() && platform::variable_of(pid, "GPUDIBS_CLAIM") == job.claim);
}

}  // namespace

std::vector<JobProcess> ProcessFinder::find(const JobMarks& job) {
  const int self = platform::own_pid();
  std::map<std::pair<std::uint64_t, int>, platform::ProcessInfo> by_age;
  for (const int pid : platform::all_pids()) {
    const std::optional<platform::ProcessInfo> info = platform::process_info(pid);
    if (info && pid != self && info->start_time >= job.first.start_time &&
        (!info->ended || info->parent == self))
      by_age.emplace(std::pair(info->start_time, pid), *info);
  }

  std::set<std::pair<std::uint64_t, int>> known{{job.first.start_time, job.first.pid}};
  for (const ProcessId& process : std::exchange(known_, {})) known.emplace(process.start_time, process.pid);
  std::map<int, bool> supervises;  // by pid: whether the process's children have their own supervisor
  std::vector<JobProcess> found;
  for (const auto& [key, info] : by_age) {
    const auto [start_time, pid] = key;
    const auto parent = supervises.find(info.parent);
    if (parent == supervises.end() && !known.contains(key) && !has_mark(job, pid, info)) continue;
    const bool supervised = parent != supervises.end() && parent->second;
    const bool is_delay = info.name == "sleep" && parent != supervises.end();
    supervises[pid] = supervised || info.name == supervisor_name;
    known_.push_back({pid, start_time});
    found.push_back({.pid = pid,
                     .name = info.name,
                     .processor_time = info.processor_time,
                     .is_delay = is_delay,
                     .ignores_interrupt = info.ignores_interrupt,
                     .has_own_supervisor = supervised});
  }
  return found;
}

}  // namespace gpudibs::supervisor
