#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// String helpers that ignore the locale.
namespace gpudibs::text {

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// As `text.find(part)`, and much quicker on large binary data.
std::size_t find(std::string_view text, std::string_view part);

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);

/// Removes and returns the text up to the next `separator`, which goes too; all of it if there is none.
std::string_view take_until(std::string_view& text, char separator);

/// Keeps empty parts.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The non-empty parts between any of `separators`.
std::vector<std::string_view> words(std::string_view text, std::string_view separators = " \t\r\n");

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// As one word of a POSIX shell, with quotes only if it needs them.
std::string shell_quote(std::string_view word);

/// `1 GPU`, `2 GPUs`.
std::string count_of(std::size_t count, std::string_view noun);

/// The whole text as an integer.
template <class Integer = int>
std::optional<Integer> to_integer(std::string_view text, int base = 10) {
  Integer value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// The whole text as a plain decimal number, such as `-1.5`.
std::optional<double> to_decimal(std::string_view text);

/// The same, or with an exponent, such as `1e-05`.
std::optional<double> to_number(std::string_view text);

/// Removes and returns a plain decimal number from the front.
std::optional<double> take_decimal(std::string_view& text);

/// 64-bit FNV-1a. Stored formats depend on it.
std::uint64_t hash(std::string_view text);

}  // namespace gpudibs::text
