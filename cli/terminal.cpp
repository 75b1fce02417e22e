#include "terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"

namespace gpudibs::cli {

namespace {

bool put(std::FILE* file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

}  // namespace

void write(Stream stream, std::string_view text) {
  if (!put(stream == Stream::out ? stdout : stderr, text) && stream == Stream::out)
    throw Error(text::format("can't write the output: {}", std::strerror(errno)));
}

void print(const std::string& line) {
  write(Stream::out, line + '\n');
}

void say(const std::string& line) {
  put(stderr, "gpudibs: " + line + '\n');
}

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) say(paint("warning: ", Style::yellow, Stream::err) + warning);
}

bool is_terminal(Stream stream) {
  const char* kind = std::getenv("TERM");
  return ::isatty(static_cast<int>(stream)) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::size_t columns(Stream stream) {
  winsize size{};
  const bool known = ::ioctl(static_cast<int>(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return known ? size.ws_col : 80;
}

std::string paint(std::string_view text, Style style, Stream stream) {
  const char* no_color = std::getenv("NO_COLOR");
  const bool refused = no_color != nullptr && *no_color != '\0';
  if (style == Style::plain || text.empty() || refused || !is_terminal(stream)) return std::string(text);
  return text::format("\x1B[{}m{}\x1B[0m", static_cast<int>(style), text);
}

std::string left(std::string_view text, std::size_t width) {
  const std::string cut = text::shorten(text, width);
  return cut + std::string(width - text::width(cut), ' ');
}

std::string right(std::string_view text, std::size_t width) {
  const std::string cut = text::shorten(text, width);
  return std::string(width - text::width(cut), ' ') + cut;
}

std::string wrap(std::string_view text, std::size_t indent, std::size_t width) {
  std::string lines;
  std::size_t column = indent;
  for (const std::string_view word : text::words(text)) {
    if (column > indent && column + 1 + text::width(word) > width) {
      lines += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (column > indent) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += text::width(word);
  }
  return lines;
}

std::string grid(const std::vector<std::vector<std::string>>& rows, std::size_t width) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], text::width(row[i]));
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) line += "  " + left(row[i], widths[i]);
    line.erase(line.find_last_not_of(' ') + 1);
    lines.push_back(paint(text::shorten(line, width), lines.empty() ? Style::bold : Style::plain));
  }
  return text::join(lines, "\n");
}

std::string bar(double fraction, std::size_t width, Style style, Stream stream) {
  const auto filled = static_cast<std::size_t>(
      std::floor((std::clamp(fraction, 0.0, 1.0) * static_cast<double>(width)) + 0.5));
  std::string full;
  std::string empty;
  for (std::size_t i = 0; i < width; ++i) (i < filled ? full : empty) += i < filled ? "█" : "░";
  return paint(full, style, stream) + paint(empty, Style::dim, stream);
}

}  // namespace gpudibs::cli
