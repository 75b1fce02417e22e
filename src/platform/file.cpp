#include "platform/file.hpp"

#include <array>

#include "platform/path.hpp"

namespace gpudibs::platform {

std::optional<std::string> File::read_all(std::size_t limit) const {
  std::string content;
  std::array<char, 8192> buffer;
  while (content.size() <= limit) {
    const auto [count, error] = read(buffer);
    if (error) return std::nullopt;
    if (count == 0) break;
    content.append(buffer.data(), count);
  }
  return content;
}

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
  const File file = File::open(path, File::Mode::read);
  return file ? file.read_all(limit) : std::nullopt;
}

std::error_code write_file(const std::string& path, std::string_view data) {
  const File file = File::open(path, File::Mode::replace);
  return file ? file.write(data) : file.error();
}

std::error_code replace_file(const std::string& path, std::string_view data) {
  const std::string fresh = path + ".new";
  std::error_code error = write_file(fresh, data);
  if (!error) std::filesystem::rename(fresh, path, error);
  if (error) remove_file(fresh);
  return error;
}

std::error_code sync_file(const std::string& path) {
  const File file = File::open(path, File::Mode::read);
  if (const std::error_code error = file ? file.sync() : file.error()) return error;
  // Not every folder can be opened and synced, so a failure here is ignored.
  static_cast<void>(File::open(parent_of(path), File::Mode::directory).sync());
  return {};
}

std::error_code store_file(const std::string& path, std::string_view data) {
  const std::error_code error = replace_file(path, data);
  return error ? error : sync_file(path);
}

}  // namespace gpudibs::platform
