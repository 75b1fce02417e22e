#include "platform/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <tuple>

#include "platform/posix/native.hpp"

namespace gpudibs::platform {
namespace {

std::FILE* file_of(Stream stream) {
  return stream == Stream::out ? stdout : stderr;
}

void write_now(std::string_view text) {
  std::ignore = ::write(STDOUT_FILENO, text.data(), text.size());
}

void set_handler(int number, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_NODEFER | SA_RESTART;
  ::sigaction(number, &action, nullptr);
}

/// A signal handler: restores the terminal and raises the signal again. After Ctrl-Z it retakes the screen.
void leave_screen_for(int number) {
  write_now(leave_full_screen);
  set_handler(number, SIG_DFL);
  std::ignore = std::raise(number);
  set_handler(number, leave_screen_for);
  write_now(enter_full_screen);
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

std::optional<std::size_t> terminal_height(Stream stream) {
  winsize size{};
  if (::ioctl(::fileno(file_of(stream)), TIOCGWINSZ, &size) != 0 || size.ws_row == 0) return std::nullopt;
  return size.ws_row;
}

FullScreen::FullScreen() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP}) set_handler(number, leave_screen_for);
  set_handler(SIGWINCH, [](int /*number*/) {});
  write_now(enter_full_screen);
}

FullScreen::~FullScreen() {
  write_now(leave_full_screen);
}

}  // namespace gpudibs::platform
