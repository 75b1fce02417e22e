#include "base/unicode.hpp"

#include <algorithm>
#include <array>

namespace gpudibs::text {
namespace {

constexpr char32_t replacement = 0xFFFD;

char32_t byte_at(std::string_view text, std::size_t at) {
  return static_cast<unsigned char>(text[at]);
}

constexpr bool between(char32_t point, char32_t first, char32_t last) {
  return point >= first && point <= last;
}

/// Removes and returns the first UTF-8 code point of `text`. An invalid byte gives U+FFFD.
char32_t take_point(std::string_view& text) {
  const char32_t lead = byte_at(text, 0);
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (!between(lead, 0xC2, 0xF4)) return replacement;
  const std::size_t more = 1U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  if (text.size() < more) return replacement;
  char32_t point = lead & (0x3FU >> more);
  for (std::size_t i = 0; i < more; ++i) {
    if (!between(byte_at(text, i), 0x80, 0xBF)) return replacement;
    point = (point << 6U) | (byte_at(text, i) & 0x3FU);
  }
  constexpr std::array<char32_t, 4> smallest{0, 0x80, 0x800, 0x10000};
  if (point < smallest.at(more) || point > 0x10FFFF || between(point, 0xD800, 0xDFFF)) return replacement;
  text.remove_prefix(more);
  return point;
}

void append(std::string& text, char32_t point) {
  if (point < 0x80) {
    text += static_cast<char>(point);
    return;
  }
  const unsigned more = 1U + (point >= 0x800 ? 1U : 0U) + (point >= 0x10000 ? 1U : 0U);
  text += static_cast<char>((0xFF80U >> more) | (point >> (6 * more)));
  for (unsigned i = more; i-- > 0;) text += static_cast<char>(0x80U | ((point >> (6 * i)) & 0x3FU));
}

/// True for C0 and C1 controls, Unicode's line and direction controls, and the two points that XML forbids.
bool is_control(char32_t point) {
  return point < 0x20 || between(point, 0x7F, 0x9F) || between(point, 0x2028, 0x202E) ||
         between(point, 0x2066, 0x2069) || between(point, 0xFFFE, 0xFFFF);
}

std::size_t columns_of(char32_t point) {
  if (between(point, 0x300, 0x36F)) return 0;
  const bool wide = between(point, 0x1100, 0x115F) || between(point, 0x2E80, 0xD7A3) ||
                    between(point, 0xF900, 0xFAFF) || between(point, 0xFF00, 0xFF60) || point >= 0x1F300;
  return wide ? 2 : 1;
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
  std::string result;
  while (!text.empty()) {
    const char32_t point = take_point(text);
    append(result, is_control(point) ? replacement : point);
  }
  return result;
}

std::string quote(std::string_view text) {
  return '\'' + shorten(printable(text.substr(0, 1024)), 200) + '\'';
}

std::string plain_text(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    if (text.starts_with("\x1B[")) {
      text.remove_prefix(std::min(text.find_first_not_of("0123456789;?", 2), text.size() - 1) + 1);
      continue;
    }
    const char32_t point = take_point(text);
    if (point == 0xA0 || point == 0x202F) {
      result += ' ';  // no-break spaces come from spreadsheets and web pages
    } else if (point == '\n' || point == '\t' || !is_control(point)) {
      append(result, point);
    }
  }
  return result;
}

std::size_t width(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) columns += columns_of(take_point(text));
  return columns;
}

std::string shorten(std::string_view text, std::size_t columns) {
  if (width(text) <= columns) return std::string(text);
  std::string result;
  for (std::size_t used = 0;;) {
    const char32_t point = take_point(text);
    used += columns_of(point);
    if (used >= columns) return columns == 0 ? result : result + "…";
    append(result, point);
  }
}

}  // namespace gpudibs::text
