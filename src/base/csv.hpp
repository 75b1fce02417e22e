#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpudibs::csv {

inline constexpr std::string_view separators = ",;\t|";

struct Cell {
  std::string text;  ///< the unquoted content; blanks outside the quotes are trimmed
  bool quoted = false;
  bool unclosed = false;  ///< the text ended before the cell's closing quote
};

/// Removes and returns the first CSV row of `text`. Quoted cells may hold line breaks. After `most` cells,
/// the rest of the row is left in `text`.
std::vector<Cell> take_row(std::string_view& text, char separator, std::size_t most = SIZE_MAX);

/// One CSV line, with its newline. An apostrophe goes before any cell that could pass for a formula.
std::string to_row(const std::vector<std::string>& cells);

}  // namespace gpudibs::csv
