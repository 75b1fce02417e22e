#include "platform/terminal.hpp"

#include <tuple>

#include "platform/windows/native.hpp"

namespace gpudibs::platform {
namespace {

HANDLE handle_of(Stream stream) {
  return ::GetStdHandle(stream == Stream::out ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

std::optional<SMALL_RECT> window_of(Stream stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (::GetConsoleScreenBufferInfo(handle_of(stream), &screen) == 0) return std::nullopt;
  return screen.srWindow;
}

BOOL WINAPI leave_screen(DWORD /*event*/) {
  std::ignore = write_stream(Stream::out, leave_full_screen);
  return FALSE;  // lets Windows go on to end the process
}

}  // namespace

// A console gets UTF-16, so that its code page does not matter. Files and pipes get UTF-8.
std::error_code write_stream(Stream stream, std::string_view text) {
  if (!window_of(stream)) return write_all(handle_of(stream), text);
  const std::wstring units = wide(text);
  DWORD written = 0;
  if (::WriteConsoleW(handle_of(stream), units.data(), static_cast<DWORD>(units.size()), &written, nullptr) ==
      0)
    return last_error();
  return {};
}

// Also turns on the console's escape sequences. A console that refuses is treated as a file.
bool is_tty(Stream stream) {
  DWORD mode = 0;
  return ::GetConsoleMode(handle_of(stream), &mode) != 0 &&
         ::SetConsoleMode(handle_of(stream),
                          mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::optional<std::size_t> terminal_width(Stream stream) {
  const std::optional<SMALL_RECT> window = window_of(stream);
  return window ? std::optional<std::size_t>(window->Right - window->Left + 1) : std::nullopt;
}

std::optional<std::size_t> terminal_height(Stream stream) {
  const std::optional<SMALL_RECT> window = window_of(stream);
  return window ? std::optional<std::size_t>(window->Bottom - window->Top + 1) : std::nullopt;
}

FullScreen::FullScreen() {
  ::SetConsoleCtrlHandler(leave_screen, TRUE);
  std::ignore = write_stream(Stream::out, enter_full_screen);
}

FullScreen::~FullScreen() {
  leave_screen(0);
  ::SetConsoleCtrlHandler(leave_screen, FALSE);
}

}  // namespace gpudibs::platform
