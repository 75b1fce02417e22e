#include "platform/path.hpp"

#include <algorithm>
#include <filesystem>

#include "platform/environment.hpp"
#include "platform/file.hpp"
#include "platform/process.hpp"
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

std::error_code make_link(const std::string& path, const std::string& target) {
  std::error_code error;
  if (std::filesystem::read_symlink(path, error) == target) return {};
  remove_file(path);
  std::filesystem::create_symlink(target, path, error);
  return error;
}

std::optional<std::string> user_folder(const char* variable, std::string_view in_home) {
  std::optional<std::string> folder = get_nonempty_env(variable);
  if (!folder || !folder->starts_with('/')) {
    const std::optional<std::string> home = get_nonempty_env("HOME");
    if (!home) return std::nullopt;
    folder = *home + '/' + std::string(in_home);
  }
  if (effective_uid() != 0) return folder;
  std::string nearest = *folder;
  while (!exists(nearest) && nearest != parent_of(nearest)) nearest = parent_of(nearest);
  return file_info(nearest).value_or(FileInfo()).owned
             ? folder
             : home_of(0).value_or("/root") + '/' + std::string(in_home);
}

}  // namespace gpudibs::platform
