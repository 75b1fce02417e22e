// Not <filesystem>: MinGW's reads narrow names as Latin-1, and takes \\server\share for a local folder.

#include "platform/path.hpp"

#include <algorithm>
#include <memory>

#include "platform/windows/native.hpp"

namespace gpudibs::platform {
namespace {

std::string with_forward_slashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path;
}

DWORD attributes_of(const std::string& path) {
  return ::GetFileAttributesW(wide(path).c_str());
}

}  // namespace

bool exists(const std::string& path) {
  return attributes_of(path) != INVALID_FILE_ATTRIBUTES;
}

bool is_directory(const std::string& path) {
  const DWORD attributes = attributes_of(path);
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

bool is_absolute(const std::string& path) {
  const std::string start = with_forward_slashes(path.substr(0, 3));
  return start.starts_with("//") || (start.size() == 3 && start.ends_with(":/"));
}

// Links are not resolved, since neither Python's environments nor CUDA's toolkits use them on Windows.
std::optional<std::string> real_path(const std::string& path) {
  return exists(path) ? std::optional(absolute_path(path)) : std::nullopt;
}

std::string in_real_folder(const std::string& path) {
  return absolute_path(path);
}

std::string absolute_path(const std::string& path) {
  const std::wstring given = wide(path);
  std::wstring whole(::GetFullPathNameW(given.c_str(), 0, nullptr, nullptr), L'\0');
  whole.resize(::GetFullPathNameW(given.c_str(), static_cast<DWORD>(whole.size()), whole.data(), nullptr));
  return with_forward_slashes(narrow(whole));
}

std::vector<std::string> list_directory(const std::string& path, std::error_code& error) {
  WIN32_FIND_DATAW entry{};
  HANDLE opened = ::FindFirstFileW(wide(path.empty() ? path : path + "/*").c_str(), &entry);
  error = opened == INVALID_HANDLE_VALUE ? last_error() : std::error_code();
  if (error) return {};
  const std::unique_ptr<void, decltype(&::FindClose)> search(opened, &::FindClose);
  std::vector<std::string> names;
  for (bool found = true; found; found = ::FindNextFileW(opened, &entry) != 0) {
    std::string name = narrow(&entry.cFileName[0]);
    if (name != "." && name != "..") names.push_back(std::move(name));
  }
  return names;
}

std::string parent_of(std::string_view path) {
  path.remove_suffix(base_name(path).size());
  const bool is_root = path.size() == 1 || (path.size() == 3 && path[1] == ':');
  if (path.empty()) return ".";
  return with_forward_slashes(std::string(is_root ? path : path.substr(0, path.size() - 1)));
}

}  // namespace gpudibs::platform
