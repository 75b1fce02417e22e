#include "platform/input.hpp"

#include <array>
#include <map>
#include <mutex>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "platform/deadline.hpp"
#include "platform/file.hpp"
#include "platform/per_process.hpp"
#include "platform/wait.hpp"

namespace gpudibs::platform {
namespace {

struct Streams {
  std::mutex mutex;
  std::map<std::string, std::string> contents;
};

File open_input(const std::string& path) {
  return path == "-" ? File::standard_input() : File::open(path, File::Mode::read);
}

InputError unreadable(const std::string& name, std::error_code error) {
  return InputError{text::format("can't read {}: {}", name, error.message())};
}

/// Reads a file or pipe to its end, or until more than `limit` bytes are read.
std::string read_stream(const File& file, std::size_t limit, const std::string& name,
                        const Options& options) {
  Deadline deadline(Seconds::max(), options);
  std::string content;
  content.reserve(file.info().size);
  std::array<char, 16384> buffer;
  while (content.size() <= limit) {
    if (wait_for_any({&file}, deadline.next_check()).empty()) {
      deadline.tick(name + " to end");
      continue;
    }
    const auto [count, error] = file.read(buffer);
    if (error == std::errc::resource_unavailable_try_again) continue;
    if (error) throw unreadable(name, error);
    if (count == 0) break;
    // Reserve the maximum at once: on an endless stream, growth by doubling would use three times the limit.
    if (content.size() > 4_MiB) content.reserve(std::min<std::size_t>(limit, 64_MiB) + buffer.size());
    content.append(buffer.data(), count);
  }
  return content;
}

}  // namespace

std::string input_name(const std::string& path) {
  return path == "-" ? "standard input" : text::printable(path);
}

std::string read_input(const std::string& path, std::size_t limit, std::string_view noun,
                       const Options& options) {
  auto& streams = per_process<Streams>();
  {
    const std::scoped_lock lock(streams.mutex);
    if (const auto kept = streams.contents.find(path); kept != streams.contents.end()) return kept->second;
  }
  const std::string name = input_name(path);
  const auto too_large = [&] {
    return InputError(text::format("{} is larger than {} MiB, the limit for {}", name, limit / 1_MiB, noun));
  };

  const File file = open_input(path);
  if (!file) throw unreadable(name, file.error());
  const bool regular = file.info().type == std::filesystem::file_type::regular;
  if (regular && file.info().size > limit) throw too_large();

  std::string content = read_stream(file, limit, name, options);
  if (content.size() > limit) throw too_large();
  if (path == "-" || !regular) {
    const std::scoped_lock lock(streams.mutex);
    streams.contents.emplace(path, content);
  }
  return content;
}

bool is_same_input(const std::string& first, const std::string& second) {
  // Named files are compared without opening them, since opening a FIFO would disturb its writer.
  const auto info = [](const std::string& path) {
    return (path == "-" ? std::optional(File::standard_input().info()) : file_info(path))
        .value_or(FileInfo());
  };
  const FileInfo one = info(first);
  return one.type != std::filesystem::file_type::none && one.identity == info(second).identity;
}

}  // namespace gpudibs::platform
