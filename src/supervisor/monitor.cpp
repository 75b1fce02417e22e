#include "supervisor/monitor.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "claims/store/this_process.hpp"
#include "model/machine.hpp"
#include "platform/memory.hpp"
#include "platform/process.hpp"
#include "platform/signals.hpp"
#include "platform/uptime.hpp"
#include "probe/probe.hpp"
#include "supervisor/output.hpp"

namespace gpudibs::supervisor {
namespace {

/// The least GPU memory that another process must use to be blamed for a job's running out of memory. It is
/// more than a display server usually takes.
constexpr Bytes least_neighbour = 100_MiB;

/// A job that fails within this time after the kernel's out-of-memory killer has acted may be its victim.
constexpr Seconds time_to_die{30};

std::string describe_neighbour(const Process& process, const Device& device) {
  const int pid = process.pid.value_or(0);
  std::string who = text::format("pid {}", pid);
  const auto info = platform::is_local_gpu_process(pid) ? platform::process_info(pid) : std::nullopt;
  if (const std::optional<unsigned> owner = info ? platform::process_owner(pid) : std::nullopt; info && owner)
    who += text::format(" ({}'s {})", platform::user_name(*owner), info->name);
  const std::string presence = process.memory ? "had " + format_size(*process.memory) + " of" : "was on";
  return text::format("{} {} {}", who, presence, title(device));
}

}  // namespace

Monitor::Monitor(claims::Record claim, Watched watched)
    : claim_(std::move(claim)),
      reads_gpus_(!claim_.gpus.empty() && !saved_source({.from = watched.source})),
      poller_(std::move(watched), period_),
      host_kills_(platform::out_of_memory_kills()) {}

void Monitor::look_closely() {
  settles_at_ = Seconds::max();
  poller_ = Poller(poller_.watched(), period_);
}

Bytes Monitor::sample() {
  const Seconds period = platform::uptime() < settles_at_ ? period_ : settled_period;
  if (platform::SteadyClock::now() >= next_count_) count_host_kills();
  const std::shared_ptr<const Reading> reading = reads_gpus_ ? poller_.poll(period) : nullptr;
  if (!reading) return 0;
  period_ = std::min(period_ * 1.1, starting_period);
  neighbour_.clear();
  return read_gpus(*reading, false);
}

void Monitor::count_host_kills() {
  next_count_ = platform::after(starting_period);
  const std::optional<std::uint64_t> kills = platform::out_of_memory_kills();
  if (const auto before = std::exchange(host_kills_, kills); before && kills > before)
    last_host_kill_ = platform::SteadyClock::now();
}

Bytes Monitor::read_gpus(const Reading& reading, bool job_has_ended) {
  const Machine& machine = reading.machine;
  fault_ = reading.driver_failure ? "the GPU's driver failed: " + *reading.driver_failure : "";
  if (reading.driver_failure) return 0;
  on_gpu_.clear();
  Bytes most = 0;
  std::size_t found = 0;
  for (const Device* device : candidates(machine)) {
    if (claim_.share_of(key_of(*device)) == nullptr) continue;
    ++found;
    if (!device->problems.empty()) fault_ = title(*device) + " became faulty: " + device->problems.front();
    most = std::max(most, read_processes(machine, *device, job_has_ended));
  }
  if (found < claim_.gpus.size()) fault_ = "its GPU became faulty: the driver no longer lists it";
  return most;
}

/// Returns the job's memory on `device`, and notes the largest other process there. A pid that can't be
/// traced, as in a container, counts as another's only if it is still there after the job has ended.
Bytes Monitor::read_processes(const Machine& machine, const Device& device, bool job_has_ended) {
  const claims::FindAncestry find_ancestry = claims::ancestry_on(machine);
  Bytes used = 0;
  for (const Process& process : device.processes) {
    if (!process.pid) continue;
    const Ancestry ancestry = find_ancestry(*process.pid);
    if (std::ranges::count(ancestry, platform::own_pid(), &ProcessId::pid) > 0) {
      used += process.memory.value_or(0);
      on_gpu_.insert(*process.pid);
      ever_ours_.insert(*process.pid);
      continue;
    }
    const Bytes memory = process.memory.value_or(least_neighbour);
    const bool is_anothers = !ancestry.empty() || (job_has_ended && !ever_ours_.contains(*process.pid));
    if (!is_anothers || memory < least_neighbour || (!neighbour_.empty() && memory < neighbours_memory_))
      continue;
    neighbour_ = describe_neighbour(process, device);
    neighbours_memory_ = memory;
  }
  return used;
}

void Monitor::add_evidence(Outcome& outcome, std::string_view output) {
  count_host_kills();
  if (reads_gpus_) read_gpus(take_reading(poller_.watched()), true);
  const LastWords words = read_last_words(output);
  Evidence& evidence = outcome.evidence;
  evidence.exception = words.exception;
  evidence.out_of_gpu_memory = words.out_of_gpu_memory;
  evidence.neighbour = words.out_of_gpu_memory ? neighbour_ : "";
  evidence.gpu_fault = text::shorten(text::printable(fault_), 200);

  // A status of 128 + N counts as signal N only if a shell also printed that signal's description.
  const platform::Signal reported{outcome.status.value_or(0) - 128};
  if (const std::optional<std::string> name = platform::signal_name(reported);
      name && text::contains(words.ending, platform::signal_description(reported)))
    evidence.signal = *name;
  const bool killed = reported == platform::kill_signal || text::contains(words.ending, "SIGKILL") ||
                      text::contains(words.ending, "exited unexpectedly") ||
                      text::contains(words.ending, platform::signal_description(platform::kill_signal));
  evidence.out_of_host_memory =
      killed && last_host_kill_ && platform::SteadyClock::now() - *last_host_kill_ < time_to_die;
}

}  // namespace gpudibs::supervisor
