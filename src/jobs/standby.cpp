#include "jobs/standby.hpp"

#include "platform/child.hpp"
#include "platform/process.hpp"
#include "supervisor/process_finder.hpp"
#include "vendors/reader.hpp"

namespace gpudibs::jobs {

Role fork_supervisor(const supervisor::Inbox& inbox, platform::File& output) {
  if (!platform::adopt_orphans()) return Role::supervisor;
  end_readers();  // the parent only sleeps from here on, and the child starts its own
  std::optional<platform::Child> child = platform::fork_process();
  if (!child) {
    platform::adopt_orphans();
    return Role::supervisor;
  }
  output = platform::File();
  const platform::File none;
  for (bool told = false; !child->status();) {
    platform::wait_for_any({&inbox.wakes(), told ? &none : &inbox.stops()}, platform::after(Seconds::max()));
    inbox.clear_wakes();
    const std::optional<platform::Signal> stop = supervisor::Inbox::stop_signal();
    if (stop && !std::exchange(told, true)) supervisor::Inbox::relay(child->pid(), *stop);
  }
  if (child->status() == 0) platform::exit_at_once(0);
  return Role::successor;
}

ProcessId find_unrecorded_job(const Progress& progress) {
  // No job can have started: the pid of the `cat` that writes its log is saved first.
  if (progress.log_writer.pid == 0) return {};
  const std::vector<supervisor::JobProcess> ours =
      supervisor::ProcessFinder().find({.adopted = true, .log_writer = progress.log_writer.pid});
  return ours.empty() ? ProcessId() : platform::identify_process(ours.front().pid);
}

}  // namespace gpudibs::jobs
