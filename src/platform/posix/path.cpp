#include "platform/path.hpp"

#include <unistd.h>

#include <filesystem>

namespace gpudibs::platform {

bool exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

bool is_directory(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

std::optional<std::string> real_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(path, error);
  return error || path.empty() ? std::nullopt : std::optional(real.string());
}

bool is_absolute(const std::string& path) {
  return std::filesystem::path(path).is_absolute();
}

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  return error ? path : absolute.string();
}

std::string in_real_folder(const std::string& path) {
  std::error_code error;
  const std::filesystem::path folder =
      std::filesystem::weakly_canonical(absolute_path(parent_of(path)), error);
  return error ? path : (folder / base_name(path)).string();
}

std::error_code make_directories(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return error;
}

void remove_if_empty(const std::string& folder) {
  ::rmdir(folder.c_str());
}

std::error_code change_directory(const std::string& path) {
  std::error_code error;
  std::filesystem::current_path(path, error);
  return error;
}

std::vector<std::string> list_directory(const std::string& path, std::error_code& error) {
  std::vector<std::string> names;
  for (std::filesystem::directory_iterator entry(path, error), end; entry != end; entry.increment(error))
    names.emplace_back(entry->path().filename().string());
  return names;
}

std::string parent_of(std::string_view path) {
  const std::filesystem::path parent = std::filesystem::path(path).parent_path();
  return parent.empty() ? "." : parent.string();
}

}  // namespace gpudibs::platform
