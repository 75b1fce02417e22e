// Finding rows of a spreadsheet that a person would understand, but that would make wrong jobs.

#include <algorithm>
#include <unordered_map>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "jobs/syntax.hpp"
#include "sweep/rows.hpp"

namespace gpudibs::sweeps {
namespace {

bool is_one_of(const std::string& cell, std::string_view words) {
  std::string word = text::lower(cell);
  if (word.ends_with(':')) word.pop_back();
  return jobs::is_among(word, words, '|');
}

bool is_number(const std::string& cell) {
  return text::to_number(cell).has_value();
}

/// Whether a cell is neither a number nor a word that often stands for one.
bool is_odd(const std::string& cell) {
  return !is_number(cell) && !is_one_of(cell, "none|null|auto|default|all|max|true|false|inf|nan");
}

/// The columns that have numbers in every row but `row`.
std::vector<const GridAxis*> odd_columns(const std::vector<GridAxis>& columns, std::size_t row) {
  std::vector<const GridAxis*> odd;
  for (const GridAxis& column : columns) {
    if (!is_odd(column.values[row])) continue;
    if (column.values.size() > 1 &&
        std::ranges::count_if(column.values, is_number) + 1 == std::ssize(column.values))
      odd.push_back(&column);
  }
  return odd;
}

bool is_row_of_units(const std::vector<GridAxis>& columns) {
  const std::vector<const GridAxis*> odd = odd_columns(columns, 0);
  const auto has_number = [](const GridAxis& column) { return is_number(column.values[0]); };
  const auto is_bracketed = [](const GridAxis* column) { return column->values[0].find_first_of("[(") == 0; };
  return std::ranges::none_of(columns, has_number) &&
         (odd.size() > 1 || std::ranges::any_of(odd, is_bracketed));
}

/// `sum` and `mean` can be values of a parameter, so they mark a total only in a column of numbers.
bool is_row_of_totals(const std::vector<GridAxis>& columns) {
  const auto says_total = [](const GridAxis& column) {
    return column.values.size() > 1 &&
           is_one_of(column.values.back(), "total|totals|grand total|subtotal|gesamt|summe") &&
           std::ranges::count(column.values, column.values.back()) == 1;
  };
  const auto says_sum = [](const GridAxis* column) {
    return is_one_of(column->values.back(), "sum|mean|average|avg");
  };
  return std::ranges::any_of(columns, says_total) ||
         std::ranges::any_of(odd_columns(columns, columns.front().values.size() - 1), says_sum);
}

std::optional<std::string> doubt_about_repeats(const std::vector<GridAxis>& columns,
                                               const std::vector<std::string>& used) {
  std::unordered_map<std::uint64_t, std::size_t> first_rows;
  for (std::size_t row = 0; row < columns.front().values.size(); ++row) {
    std::string values;
    for (const GridAxis& column : columns) {
      if (std::ranges::count(used, column.name) > 0) values.append(column.values[row]) += '\0';
    }
    const std::size_t first = first_rows.try_emplace(text::hash(values), row).first->second;
    for (const GridAxis& column : columns) {
      if (column.values[row] != column.values[first])
        return text::format("rows {} and {} run the same command, which does not use their column {}",
                            first + 1, row + 1, text::quote(column.name));
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> review_rows(const std::vector<GridAxis>& columns,
                                     const std::vector<std::string>& used) {
  if (is_row_of_units(columns))
    throw InputError("the row below the header has no number where the others have, so it looks like units",
                     "Remove it, since each row is a job");
  if (is_row_of_totals(columns))
    throw InputError("the last row looks like a total", "Remove it, since each row is a job");
  std::vector<std::string> warnings;
  for (const GridAxis& column : columns) {
    const auto odd = std::ranges::find_if(column.values, is_odd);
    if (odd == column.values.end() || std::ranges::count(used, column.name) == 0 ||
        std::ranges::none_of(column.values, is_number))
      continue;
    warnings.push_back(text::format("row {} runs with {} for {}, where other rows have numbers",
                                    odd - column.values.begin() + 1, text::quote(*odd),
                                    text::printable(column.name)));
  }
  if (const std::optional<std::string> doubt = doubt_about_repeats(columns, used)) warnings.push_back(*doubt);
  return warnings;
}

}  // namespace gpudibs::sweeps
