#include "platform/input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <map>
#include <mutex>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "platform/deadline.hpp"
#include "platform/file.hpp"
#include "platform/per_process.hpp"

namespace gpudibs::platform {
namespace {

struct Streams {
  std::mutex mutex;
  std::map<std::string, std::string> contents;
};

std::optional<std::string> read_stream(int descriptor, std::size_t limit, const std::string& name,
                                       const Options& options) {
  Deadline patience(Seconds::max(), options);
  std::string content;
  std::array<char, 16384> buffer;
  while (content.size() <= limit) {
    pollfd readable{descriptor, POLLIN, 0};
    if (::poll(&readable, 1, milliseconds_until(patience.next_look())) <= 0) {
      patience.tick(name + " to end");
      continue;
    }
    const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
    if (count == 0) break;
    if (count < 0 && errno != EINTR && errno != EAGAIN) return std::nullopt;
    // Doubling all the way would need three times the limit before a stream that never ends is refused.
    if (content.size() > 4_MiB) content.reserve(std::min<std::size_t>(limit, 64_MiB) + buffer.size());
    if (count > 0) content.append(buffer.data(), static_cast<std::size_t>(count));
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
  const auto unreadable = [&] { return InputError(text::format("can't read {}: {}", name, error_text())); };
  const auto too_large = [&] {
    return InputError(text::format("{} is larger than {} MiB, the limit for {}", name, limit / 1_MiB, noun));
  };

  const Fd file(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                            : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat info{};
  if (!file || ::fstat(file.get(), &info) != 0) throw unreadable();
  if (S_ISREG(info.st_mode) && std::cmp_greater(info.st_size, limit)) throw too_large();

  std::optional<std::string> content = read_stream(file.get(), limit, name, options);
  if (!content) throw unreadable();
  if (content->size() > limit) throw too_large();
  if (path == "-" || !S_ISREG(info.st_mode)) {
    const std::scoped_lock lock(streams.mutex);
    streams.contents.emplace(path, *content);
  }
  return std::move(*content);
}

}  // namespace gpudibs::platform
