#include "platform/path.hpp"

#include <algorithm>

#include "platform/environment.hpp"
#include "platform/system.hpp"

namespace gpudibs::platform {

std::vector<std::string> entries_of(const std::string& folder, std::string_view prefix) {
  const std::string start = base_name(folder).empty() ? folder : folder + '/';
  std::error_code ignored;
  std::vector<std::string> paths;
  for (const std::string& name : list_directory(folder, ignored)) {
    if (name.starts_with(prefix)) paths.push_back(start + name);
  }
  std::ranges::sort(paths);
  return paths;
}

std::string_view base_name(std::string_view path) {
  return path.substr(path.find_last_of(conventions.folder_separators) + 1);
}

std::string system_path(std::string_view path) {
  return get_nonempty_env("GPUDIBS_SYSROOT").value_or(system_root()) + '/' + std::string(path);
}

}  // namespace gpudibs::platform
