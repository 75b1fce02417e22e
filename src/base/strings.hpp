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

bool contains_any(std::string_view text, const std::vector<std::string_view>& parts);

/// As `text.find(part)`, and much quicker on large binary data.
std::size_t find(std::string_view text, std::string_view part);

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);

/// Removes the text up to and including the next `separator`, or all of it, and returns the part before.
std::string_view take_until(std::string_view& text, char separator);

/// The rest of the line after the first `mark` in `text`. Empty if there is no `mark`.
std::string_view line_after(std::string_view text, std::string_view mark);

/// The parts of `text` between separators, empty parts included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The non-empty parts between any of `separators`.
std::vector<std::string_view> words(std::string_view text, std::string_view separators = " \t\r\n");

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// Quotes `word` for a POSIX shell, if it has characters that need quoting.
std::string shell_quote(std::string_view word);

/// A count and its noun, in the plural where needed: `1 GPU`, `2 GPUs`.
std::string count_of(std::size_t count, std::string_view noun);

/// Parses the whole text as an integer. Nothing if it is not one, or is out of range.
template <class Integer = int>
std::optional<Integer> to_integer(std::string_view text, int base = 10) {
  Integer value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Parses the whole text as a decimal number with no exponent, such as `-1.5`.
std::optional<double> to_decimal(std::string_view text);

/// Parses the whole text as a decimal number that may have an exponent, such as `1e-05`.
std::optional<double> to_number(std::string_view text);

/// Removes and returns the decimal number, with no exponent, at the start of `text`.
std::optional<double> take_decimal(std::string_view& text);

/// 64-bit FNV-1a. Stored formats depend on it.
std::uint64_t hash(std::string_view text);

}  // namespace gpudibs::text
