#include "sweep/rows.hpp"

#include <algorithm>

#include "base/csv.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "model/job_table.hpp"

namespace gpudibs::sweeps {
namespace {

using Row = std::vector<csv::Cell>;

constexpr int most_title_rows = 50;
constexpr std::size_t most_columns = 1000;
/// The limit for one row, which a spreadsheet can pad with an empty cell for each of its columns.
constexpr std::size_t most_cells = 20'000;

std::string heading_key(std::string_view heading) {
  std::string key = text::lower(text::trim(heading));
  std::ranges::replace(key, ' ', '_');
  return key;
}

/// The position of the column called `name`, if any. A heading in the same letter case is preferred.
std::optional<std::size_t> column_of(const Row& header, const std::string& name) {
  auto found = std::ranges::find(header, name, &csv::Cell::text);
  if (found == header.end())
    found = std::ranges::find(header, heading_key(name),
                              [](const csv::Cell& cell) { return heading_key(cell.text); });
  return found == header.end() ? std::nullopt : std::optional<std::size_t>(found - header.begin());
}

struct Header {
  Row cells;
  char separator = ',';
  std::string_view rest;  ///< the file's text after the header row
};

Header find_header(std::string_view content, const std::vector<std::string>& needed) {
  Header best;
  std::pair<std::ptrdiff_t, std::size_t> best_score;
  for (int row = 0; row < most_title_rows && std::cmp_less(best_score.first, needed.size()); ++row) {
    for (const char separator : csv::separators) {
      Header header{{}, separator, content};
      header.cells = csv::take_row(header.rest, separator, most_columns + 1);
      const auto is_there = [&](const std::string& name) {
        return column_of(header.cells, name).has_value();
      };
      const std::pair score(std::ranges::count_if(needed, is_there), header.cells.size());
      if (score <= best_score) continue;
      best_score = score;
      best = std::move(header);
    }
    text::take_until(content, '\n');
  }
  if (best.cells.size() > most_columns)
    throw InputError(text::format("it has more than {} columns", most_columns));
  for (const std::string& name : needed) {
    if (column_of(best.cells, name) || name == dir_placeholder) continue;
    throw InputError(
        text::format("the command has {{{}}}, but there is no such column in {}", name,
                     text::quote(text::join(transformed(best.cells, &csv::Cell::text), ", "))),
        text::format("The columns need a row of names. For the text itself, write {{{{{}}}}}", name));
  }
  return best;
}

/// A cell's text, with a decimal comma made a point. Files that have such commas are separated by semicolons.
std::string value_of(const csv::Cell& cell, char separator) {
  if (separator != ';' || cell.quoted) return cell.text;
  std::string number = cell.text;
  std::ranges::replace(number, ',', '.');
  return text::to_number(number) ? number : cell.text;
}

/// Whether a number's points could separate thousands, as in `2.048` or `1.234,5` with decimal commas.
bool has_thousands_points(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  const std::vector<std::string_view> groups = text::split(text::take_until(number, ','), '.');
  const auto is_group = [](std::string_view group) {
    return group.size() == 3 && std::ranges::all_of(group, text::is_digit);
  };
  return groups.size() > 1 && groups[0].size() <= 3 && !groups[0].starts_with('0') &&
         text::to_integer<unsigned>(groups[0]) && std::all_of(groups.begin() + 1, groups.end(), is_group) &&
         std::ranges::all_of(number, text::is_digit);
}

/// Refuses a CSV file that has both a decimal comma and a number such as `2.048`, which might then mean 2048.
class NumberStyle {
 public:
  void note(const csv::Cell& cell, const std::string& value, bool is_used) {
    if (cell.quoted) return;
    const bool is_grouped = has_thousands_points(cell.text);
    has_comma_ = has_comma_ || value != cell.text || (is_grouped && text::contains(cell.text, ","));
    if (is_used && is_grouped && doubtful_.empty()) doubtful_ = cell.text;
    if (has_comma_ && !doubtful_.empty())
      throw InputError(
          text::format("it has decimal commas, so the point in {} may mark thousands", doubtful_),
          "Save the numbers without separators for thousands, or put this one in quotes");
  }

 private:
  bool has_comma_ = false;
  std::string doubtful_;
};

std::vector<GridAxis> named_columns(const Row& header, const std::vector<std::string>& needed) {
  auto columns = transformed(header, [](const csv::Cell& cell) { return GridAxis{cell.text, {}}; });
  for (const std::string& name : needed) {
    const std::size_t column = column_of(header, name).value_or(0);
    if (std::ranges::count(header, header[column].text, &csv::Cell::text) > 1)
      throw InputError("two columns are called " + text::quote(header[column].text));
    columns[column].name = name;
  }
  return columns;
}

}  // namespace

std::vector<GridAxis> read_columns(std::string_view content, std::vector<std::string> needed) {
  if (text::contains(content, {"\0", 1})) throw InputError("it is not a text file", "Save it as CSV");
  auto [header, separator, rest] = find_header(content, needed);
  if (!column_of(header, std::string(dir_placeholder))) std::erase(needed, dir_placeholder);
  if (needed.empty()) throw InputError("the command uses none of its columns", "Write {NAME} for a value");
  std::vector<GridAxis> columns = named_columns(header, needed);
  std::size_t least_cells = 0;
  for (const std::string& name : needed)
    least_cells = std::max(least_cells, column_of(header, name).value_or(0) + 1);

  NumberStyle style;
  while (!rest.empty() && columns.front().values.size() <= JobList::limit) {
    const std::string_view before = content.substr(0, content.size() - rest.size());
    Row row = csv::take_row(rest, separator, most_cells);
    if (row.back().unclosed)
      throw InputError(
          text::format("line {} opens a quote that is never closed", std::ranges::count(before, '\n') + 1));
    if (std::ranges::all_of(row, &std::string::empty, &csv::Cell::text)) continue;
    while (row.size() > header.size() && row.size() < most_cells && row.back().text.empty()) row.pop_back();
    if (row.size() < least_cells || row.size() > header.size()) {
      throw InputError(
          text::format("line {} has {}, and the header has {}", std::ranges::count(before, '\n') + 1,
                       text::count_of(row.size(), "cell"), header.size()),
          "Put quotes around a value that holds the separator, and remove any notes below the rows");
    }
    row.resize(header.size());
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::string& value = columns[at].values.emplace_back(value_of(row[at], separator));
      if (separator == ';') style.note(row[at], value, std::ranges::count(needed, columns[at].name) > 0);
    }
  }
  if (columns.front().values.empty()) throw InputError("it has no rows below its header");
  std::erase_if(columns, [](const GridAxis& column) { return column.name.empty(); });
  return columns;
}

}  // namespace gpudibs::sweeps
