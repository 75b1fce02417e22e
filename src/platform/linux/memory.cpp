#include "platform/memory.hpp"

#include <malloc.h>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "platform/file.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"

namespace gpudibs::platform {
namespace {

/// The figure after `name` in the text of a meminfo file, whose lines look like `MemFree:  1024 kB`.
std::optional<Bytes> meminfo_figure(std::string_view meminfo, std::string_view name) {
  std::string_view rest = text::trim(text::line_after(meminfo, name));
  const std::optional<Bytes> kibibytes = text::to_integer<Bytes>(text::take_until(rest, ' '));
  return kibibytes ? std::optional(*kibibytes * 1_KiB) : std::nullopt;
}

SystemMemory read_meminfo(std::string_view path) {
  const std::string meminfo = read_file(system_path(path)).value_or("");
  SystemMemory memory{.total = meminfo_figure(meminfo, "MemTotal:"),
                      .available = meminfo_figure(meminfo, "MemAvailable:")};
  const std::optional<Bytes> active = meminfo_figure(meminfo, "Active(file):");
  const std::optional<Bytes> inactive = meminfo_figure(meminfo, "Inactive(file):");
  if (active && inactive) memory.file_cache = *active + *inactive;
  const std::optional<Bytes> free = meminfo_figure(meminfo, "MemFree:");
  if (free && !memory.available)
    memory.available = *free + memory.file_cache.value_or(0);  // a NUMA node has no MemAvailable
  return memory;
}

}  // namespace

SystemMemory system_memory() {
  return read_meminfo("proc/meminfo");
}

SystemMemory node_memory(unsigned node) {
  return read_meminfo(text::format("sys/devices/system/node/node{}/meminfo", node));
}

void release_freed_memory() {
#ifdef __GLIBC__
  ::malloc_trim(0);
#endif
}

std::optional<std::uint64_t> out_of_memory_kills() {
  const std::string group = control_group("memory");
  for (const std::string& path :
       {"sys/fs/cgroup" + group + "/memory.events", "sys/fs/cgroup/memory" + group + "/memory.oom_control",
        std::string("proc/vmstat")}) {
    const std::string counters = read_file(system_path(path)).value_or("");
    for (std::string_view line : text::words(counters, "\n")) {
      if (text::take_until(line, ' ') == "oom_kill") return text::to_integer<std::uint64_t>(line);
    }
  }
  return std::nullopt;
}

}  // namespace gpudibs::platform
