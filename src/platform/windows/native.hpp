#pragma once

#include <windows.h>

#include <bit>
#include <string>
#include <string_view>
#include <system_error>

#include "platform/file.hpp"

// What the Windows sources share. Nothing outside src/platform includes this.
namespace gpudibs::platform {

/// Converts between a File and a Windows handle, which may be any that CloseHandle closes.
struct Native {
  static HANDLE of(const File& file) { return std::bit_cast<HANDLE>(file.handle_); }

  /// Wraps the handle that a call returned. An invalid one gives a closed File, with the last error.
  static File adopt(HANDLE handle);
};

/// GetLastError(), as a portable code where there is one, so that its message is in English and UTF-8.
inline std::error_code last_error() {
  const std::error_condition error =
      std::system_category().default_error_condition(static_cast<int>(::GetLastError()));
  return {error.value(), error.category()};
}

inline std::uint64_t join_halves(DWORD high, DWORD low) {
  return (std::uint64_t{high} << 32U) | low;
}

/// Windows counts time in tenths of a microsecond since 1601.
inline std::uint64_t ticks_of(const FILETIME& time) {
  return join_halves(time.dwHighDateTime, time.dwLowDateTime);
}

inline Time to_time(std::uint64_t ticks) {
  constexpr std::chrono::seconds from_1601_to_1970(11'644'473'600);
  return Time(std::chrono::microseconds(ticks / 10) - from_1601_to_1970);
}

[[nodiscard]] std::error_code write_all(HANDLE handle, std::string_view data);

/// Convert between our UTF-8 and Windows's UTF-16. Invalid characters become U+FFFD.
std::wstring wide(std::string_view text);
std::string narrow(std::wstring_view text);

/// The path of the System32 folder.
std::string system_folder();

std::string program_files();

/// The path of a loaded DLL, or of the program if `module` is null.
std::string path_of(HMODULE module);

}  // namespace gpudibs::platform
