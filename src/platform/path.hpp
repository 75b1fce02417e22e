#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

// Paths are UTF-8 strings, with forward slashes on every system. Nothing here throws for a missing file.
namespace gpudibs::platform {

bool exists(const std::string& path);
bool is_directory(const std::string& path);
bool is_absolute(const std::string& path);

/// The absolute path with links resolved; nothing if there is no such file.
std::optional<std::string> real_path(const std::string& path);

/// The absolute path with links resolved; `path` itself if there is no such file.
inline std::string resolved_path(const std::string& path) {
  return real_path(path).value_or(path);
}

/// Makes a path absolute, against the working directory. The path need not exist.
std::string absolute_path(const std::string& path);

/// Makes a path absolute, and resolves links in all but its last part, which need not exist.
std::string in_real_folder(const std::string& path);

/// Creates a folder and any missing parents, as `mkdir -p` does.
[[nodiscard]] std::error_code make_directories(const std::string& path);

/// Makes `path` a symbolic link to `target`, unless it is one already.
[[nodiscard]] std::error_code make_link(const std::string& path, const std::string& target);

/// The folder in a variable such as XDG_CACHE_HOME, or else `in_home` under HOME. Root is never given another
/// user's folder, as it would be under `sudo -E`. Nothing if neither variable is set.
std::optional<std::string> user_folder(const char* variable, std::string_view in_home);

void remove_if_empty(const std::string& folder);

/// Changes the working directory of the whole process, so only a helper process may call it.
[[nodiscard]] std::error_code change_directory(const std::string& path);

/// The names of a folder's entries, unsorted.
std::vector<std::string> list_directory(const std::string& path, std::error_code& error);

/// The paths of a folder's entries whose names start with `prefix`, sorted.
std::vector<std::string> entries_of(const std::string& folder, std::string_view prefix = "");

/// The last part of a path, as a view into `path`.
std::string_view base_name(std::string_view path);

/// A path without its last part; `.` if it has only one part.
std::string parent_of(std::string_view path);

/// The full path of a system file such as `proc/meminfo`: under GPUDIBS_SYSROOT, or else `system_root()`.
std::string system_path(std::string_view path);

}  // namespace gpudibs::platform
