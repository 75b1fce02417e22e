#include "base/csv.hpp"

#include "base/strings.hpp"
#include "base/transformed.hpp"

namespace gpudibs::csv {
namespace {

/// Removes a quoted cell, closing quote included, from `text`, which starts just after the opening quote.
Cell take_quoted(std::string_view& text) {
  Cell cell{.text = "", .quoted = true};
  while (true) {
    cell.unclosed = !text::contains(text, "\"");
    cell.text += text::take_until(text, '"');
    if (!text.starts_with('"')) return cell;
    text.remove_prefix(1);
    cell.text += '"';
  }
}

std::string to_cell(std::string cell) {
  const std::string_view start = text::trim(cell);
  if (start.find_first_of("=+-@") == 0 && !text::to_number(start)) cell.insert(0, "'");
  if (cell.find_first_of(",;\t\r\n\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

std::vector<Cell> take_row(std::string_view& text, char separator, std::size_t most) {
  const std::string ends{separator, '\n'};
  std::vector<Cell> row;
  for (bool more = true; more && row.size() < most;) {
    Cell& cell = row.emplace_back();
    if (const std::size_t first = text.find_first_not_of(' '); first < text.size() && text[first] == '"') {
      text.remove_prefix(first + 1);
      cell = take_quoted(text);
    }
    const std::size_t end = std::min(text.find_first_of(ends), text.size());
    cell.text += text::trim(text.substr(0, end));
    more = end < text.size() && text[end] == separator;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return row;
}

std::string to_row(const std::vector<std::string>& cells) {
  return text::join(transformed(cells, to_cell), ",") + '\n';
}

}  // namespace gpudibs::csv
