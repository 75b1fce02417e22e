#include "platform/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "platform/posix/native.hpp"

namespace gpudibs::platform {
namespace {

std::FILE* file_of(Stream stream) {
  return stream == Stream::out ? stdout : stderr;
}

}  // namespace

std::error_code write_stream(Stream stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_of(stream)) != text.size()) return to_error(errno);
  return error_of(std::fflush(file_of(stream)));
}

bool is_tty(Stream stream) {
  return ::isatty(::fileno(file_of(stream))) == 1;
}

std::optional<std::size_t> terminal_width(Stream stream) {
  winsize size{};
  if (::ioctl(::fileno(file_of(stream)), TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

}  // namespace gpudibs::platform
