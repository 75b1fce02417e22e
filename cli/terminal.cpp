#include "terminal.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "platform/environment.hpp"

namespace gpudibs::cli {

void write(Stream stream, std::string_view text) {
  const std::error_code error = platform::write_stream(stream, text);
  if (error && stream == Stream::out) throw Error("can't write the output: " + error.message());
}

void print(const std::string& line) {
  write(Stream::out, line + '\n');
}

void say(const std::string& line) {
  write(Stream::err, "gpudibs: " + line + '\n');
}

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) say(paint("warning: ", Style::yellow, Stream::err) + warning);
}

bool is_terminal(Stream stream) {
  return platform::is_tty(stream) && platform::get_env("TERM") != "dumb";
}

std::size_t columns(Stream stream) {
  return platform::terminal_width(stream).value_or(80);
}

std::string paint(std::string_view text, Style style, Stream stream) {
  if (style == Style::plain || text.empty() || platform::get_nonempty_env("NO_COLOR") || !is_terminal(stream))
    return std::string(text);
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
  for (text = text::trim(text); !text.empty(); text = text::trim(text)) {
    // A command in backquotes stays on one line, so that it can be pasted.
    const std::size_t closing = text.starts_with('`') ? text.find('`', 1) : 0;
    const std::string_view word =
        text.substr(0, text.find_first_of(" \t\r\n", closing == std::string_view::npos ? 0 : closing));
    text.remove_prefix(word.size());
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

std::string grid(const text::Rows& rows, std::size_t width) {
  std::vector<std::string> lines;
  for (const std::string& line : text::align(rows))
    lines.push_back(paint(text::shorten(line, width), lines.empty() ? Style::bold : Style::plain));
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

std::string age(Time since, Time now) {
  return format_duration(std::chrono::floor<std::chrono::seconds>(std::max(now - since, {})));
}

std::string time_left(Seconds remaining) {
  return format_duration(std::chrono::ceil<std::chrono::seconds>(remaining)) + " left";
}

}  // namespace gpudibs::cli
