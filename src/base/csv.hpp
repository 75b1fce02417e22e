#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpudibs::csv {

inline constexpr std::string_view separators = ",;\t|";

struct Cell {
  std::string text;  ///< without the blanks around it, unless they are inside its quotes
  bool quoted = false;
  bool unclosed = false;  ///< its quote runs to the end of the text
};

/// Removes and returns the first row, whose quoted cells may hold line breaks. It stops after `most`
/// cells, and leaves the rest of that row.
std::vector<Cell> take_row(std::string_view& text, char separator, std::size_t most = SIZE_MAX);

/// With its line end. A spreadsheet takes no cell for a formula: one that could be gets an apostrophe.
std::string to_row(const std::vector<std::string>& cells);

}  // namespace gpudibs::csv
