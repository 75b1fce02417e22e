#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

// Paths, kept as UTF-8 strings. Nothing here throws for a file that is missing or unreadable.
// What it adds to a path has forward slashes on every system.
namespace gpudibs::platform {

bool exists(const std::string& path);
bool is_directory(const std::string& path);
bool is_absolute(const std::string& path);

/// Absolute, with links resolved; nothing if there is no such file.
std::optional<std::string> real_path(const std::string& path);

/// Against the working directory. The path need not exist.
std::string absolute_path(const std::string& path);

/// Absolute, with the links in its folder resolved, but not the last part, which need not exist.
std::string in_real_folder(const std::string& path);

/// As `mkdir -p`.
[[nodiscard]] std::error_code make_directories(const std::string& path);

/// Does nothing to a folder that has entries.
void remove_if_empty(const std::string& folder);

/// For a helper, since it changes the whole process.
[[nodiscard]] std::error_code change_directory(const std::string& path);

/// The names in a folder, in no order.
std::vector<std::string> list_directory(const std::string& path, std::error_code& error);

/// The paths of a folder's entries whose names start with `prefix`, sorted.
std::vector<std::string> entries_of(const std::string& folder, std::string_view prefix = "");

/// The last part, as a view into `path`.
std::string_view base_name(std::string_view path);

/// All but the last part; `.` if there is only one.
std::string parent_of(std::string_view path);

/// `path`, given without its leading slash, under GPUDIBS_SYSROOT or else `system_root()`.
std::string system_path(std::string_view path);

}  // namespace gpudibs::platform
