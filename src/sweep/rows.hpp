#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/sweep.hpp"

namespace gpudibs::sweeps {

/// Reads the columns of a CSV file, as spreadsheets save it. The header is the first row with all the
/// `needed` names, in any letter case and with blanks for `_`. The name `dir` is optional, even if it is in
/// `needed`. Throws InputError.
std::vector<GridAxis> read_columns(std::string_view content, std::vector<std::string> needed);

/// Throws InputError for a row of units or of totals. Returns warnings for likely slips: a word among
/// numbers, and rows that differ only in a column that is not among the `used` ones.
std::vector<std::string> review_rows(const std::vector<GridAxis>& columns,
                                     const std::vector<std::string>& used);

}  // namespace gpudibs::sweeps
