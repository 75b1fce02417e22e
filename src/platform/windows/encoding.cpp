#include "platform/encoding.hpp"

#include <cstring>
#include <utility>

#include "platform/windows/native.hpp"

namespace gpudibs::platform {

// NOLINTBEGIN(bugprone-suspicious-stringview-data-usage): each call is given the size
std::wstring wide(std::string_view text) {
  std::wstring result(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  result.resize(
      static_cast<std::size_t>(::MultiByteToWideChar(CP_UTF8, 0, text.data(), size, result.data(), size)));
  return result;
}

std::string narrow(std::wstring_view text) {
  std::string result(text.size() * 3, '\0');
  const int size = static_cast<int>(text.size());
  result.resize(static_cast<std::size_t>(
      ::WideCharToMultiByte(CP_UTF8, 0, text.data(), size, result.data(), size * 3, nullptr, nullptr)));
  return result;
}

// NOLINTEND(bugprone-suspicious-stringview-data-usage)

std::optional<std::string> from_utf16(std::string bytes) {
  if (bytes.size() % 2 != 0) return std::nullopt;
  if (bytes.starts_with("\xFE\xFF")) {
    for (std::size_t at = 0; at < bytes.size(); at += 2) std::swap(bytes[at], bytes[at + 1]);
  }
  std::wstring units(bytes.size() / 2, L'\0');
  std::memcpy(units.data(), bytes.data(), bytes.size());
  return narrow(units);
}

}  // namespace gpudibs::platform
