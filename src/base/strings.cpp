#include "base/strings.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace gpudibs::text {

bool contains_any(std::string_view text, const std::vector<std::string_view>& parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

std::size_t find(std::string_view text, std::string_view part) {
  const auto* const hit =
      std::search(text.begin(), text.end(), std::boyer_moore_horspool_searcher(part.begin(), part.end()));
  return hit == text.end() ? std::string_view::npos : static_cast<std::size_t>(hit - text.begin());
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return result;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

std::string_view line_after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + mark.size());
  return take_until(text, '\n');
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (text.find(separator) != std::string_view::npos) parts.push_back(take_until(text, separator));
  parts.push_back(text);
  return parts;
}

std::vector<std::string_view> words(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    parts.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::string shell_quote(std::string_view word) {
  const auto harmless = [](char c) { return is_letter(c) || is_digit(c) || contains("-_./:,=+@%", {&c, 1}); };
  if (!word.empty() && std::ranges::all_of(word, harmless)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
  return quoted + '\'';
}

std::string count_of(std::size_t count, std::string_view noun) {
  return std::to_string(count) + ' ' + std::string(noun) + (count == 1 ? "" : "s");
}

// Parsed by hand, since strtod follows the locale, and older macOS has no from_chars for doubles.
std::optional<double> take_decimal(std::string_view& text) {
  const bool negative = text.starts_with('-');
  std::size_t at = negative ? 1 : 0;
  double digits = 0;
  double scale = 1;
  bool any_digit = false;
  for (bool fraction = false; at < text.size(); ++at) {
    if (text[at] == '.' && !fraction) {
      fraction = true;
    } else if (is_digit(text[at])) {
      digits = (digits * 10) + (text[at] - '0');
      if (fraction) scale *= 10;
      any_digit = true;
    } else {
      break;
    }
  }
  if (!any_digit || !std::isfinite(digits)) return std::nullopt;
  text.remove_prefix(at);
  return (negative ? -digits : digits) / scale;
}

std::optional<double> to_decimal(std::string_view text) {
  const std::optional<double> value = take_decimal(text);
  return text.empty() ? value : std::nullopt;
}

std::optional<double> to_number(std::string_view text) {
  const std::optional<double> mantissa = take_decimal(text);
  if (!mantissa || text.empty()) return mantissa;
  if (text.front() != 'e' && text.front() != 'E') return std::nullopt;
  const std::optional<int> exponent = to_integer(text.substr(text.substr(1).starts_with('+') ? 2 : 1));
  if (!exponent) return std::nullopt;
  return *mantissa == 0 ? 0 : *mantissa * std::pow(10.0, *exponent);
}

std::uint64_t hash(std::string_view text) {
  std::uint64_t state = 0xcbf29ce484222325U;
  for (const char c : text) state = (state ^ static_cast<unsigned char>(c)) * 0x100000001b3U;
  return state;
}

}  // namespace gpudibs::text
