#include "platform/memory.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "platform/file.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"

namespace gpudibs::platform {

std::optional<Bytes> spare_memory() {
  // The folder, the file with the limit, and the counter of memory that is not cache, in cgroups 2 and 1.
  constexpr std::array<std::array<const char*, 3>, 2> layouts{
      {{"", "memory.max", "\nanon "}, {"/memory", "memory.limit_in_bytes", "\ntotal_rss "}}};
  std::optional<Bytes> spare = system_memory().available;
  for (std::string group = control_group("memory") + '/'; !group.empty();) {
    group.erase(std::min(group.size() - 1, group.rfind('/')));
    for (const auto& layout : layouts) {
      const auto read = [&](const char* file) {
        const std::string path = text::format("sys/fs/cgroup{}{}/{}", layout[0], group, file);
        return '\n' + read_file(system_path(path)).value_or("");
      };
      const std::optional<Bytes> limit = text::to_integer<Bytes>(text::trim(read(layout[1])));
      if (!limit) continue;
      const Bytes used =
          text::to_integer<Bytes>(text::line_after(read("memory.stat"), layout[2])).value_or(0);
      spare = std::min(spare.value_or(*limit), *limit - std::min(*limit, used));
    }
  }
  return spare;
}

}  // namespace gpudibs::platform
