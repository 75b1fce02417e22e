#include "select/usage.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "model/machine.hpp"

namespace gpudibs {
namespace {

constexpr double idle_utilization = 10;

/// Graphics above this load or `largest_desktop` of memory are taken for a game or renderer, not a desktop.
constexpr double desktop_utilization = 50;
constexpr Bytes largest_desktop = 4_GiB;

/// About the size of the smallest CUDA context. More unexplained memory than this means a process that the
/// driver does not list, as happens in a container.
constexpr Bytes hidden_context = 256_MiB;

/// Whether a process looks like a Windows desktop program: both kinds of context, and no memory figure.
bool is_windows_program(const Process& process) {
  return process.kind == ProcessKind::mixed && !process.memory;
}

bool drives_display(const Device& device) {
  const auto is_graphics = [](const Process& process) { return process.kind == ProcessKind::graphics; };
  return device.display.value_or(false) || std::ranges::any_of(device.processes, is_windows_program) ||
         (!device.display && std::ranges::any_of(device.processes, is_graphics));
}

Bytes listed_memory(const Device& device, bool of_desktop) {
  Bytes sum = 0;
  for (const Process& process : device.processes) {
    if (is_desktop(process, device) == of_desktop) sum += process.memory.value_or(0);
  }
  return sum;
}

Bytes unattributed_memory(const Device& device) {
  return minus(device.memory.used.value_or(0), listed_memory(device, true) + listed_memory(device, false));
}

Bytes graphics_memory(const Device& device) {
  const auto may_own_the_rest = [&](const Process& process) {
    return !process.memory && !is_desktop(process, device);
  };
  const bool has_the_rest =
      drives_display(device) && std::ranges::none_of(device.processes, may_own_the_rest);
  return listed_memory(device, true) + (has_the_rest ? unattributed_memory(device) : 0);
}

}  // namespace

// A process with both graphics and compute contexts counts as desktop (a browser) only if the GPU drives a
// display.
bool is_desktop(const Process& process, const Device& device) {
  return process.kind == ProcessKind::graphics || is_windows_program(process) ||
         (process.kind == ProcessKind::mixed && device.display == true);
}

Bytes desktop_memory(const Device& device) {
  if (device.memory.unified) return device.memory.used.value_or(0);
  return std::min(
      {graphics_memory(device), largest_desktop, device.memory.total.value_or(2 * largest_desktop) / 2});
}

bool has_unlisted_process(const Device& device) {
  // Allow more unexplained memory where a desktop runs, or where the driver's reserved memory (up to 900 MiB)
  // may count as used.
  const Bytes slack = hidden_context + (device.memory.reserved && !drives_display(device) ? 0 : 768_MiB);
  return unattributed_memory(device) > minus(desktop_memory(device), listed_memory(device, true)) + slack;
}

bool has_compute_process(const Device& device, std::optional<int> self) {
  const auto is_others = [&](const Process& process) {
    return !is_desktop(process, device) && (!self || process.pid != self);
  };
  if (std::ranges::any_of(device.processes, is_others)) return true;
  return device.processes.empty() && has_unlisted_process(device);
}

std::optional<std::string> why_busy(const Device& device, Size tolerate) {
  const Bytes used =
      std::max(minus(device.memory.used.value_or(0), desktop_memory(device)), listed_memory(device, false));
  const std::optional<Bytes> allowed = tolerate.of(device.memory.usable());
  if (allowed && used > *allowed) {
    return text::format("{} is in use, and idle means at most {} (--tolerate)", format_size(used),
                        format_size(*allowed));
  }
  if (device.utilization > idle_utilization && has_compute_process(device, std::nullopt)) {
    return text::format("a compute process keeps it at {:g}% utilization", device.utilization.value_or(0));
  }
  // An empty GPU can show a stale 100%, so load alone proves nothing.
  const bool has_memory_in_use = graphics_memory(device) > hidden_context ||
                                 (device.memory.unified && device.memory.used > device.memory.free);
  if (device.utilization > desktop_utilization && has_memory_in_use)
    return text::format("it is at {:g}% utilization, too much for a desktop", device.utilization.value_or(0));
  return std::nullopt;
}

}  // namespace gpudibs
