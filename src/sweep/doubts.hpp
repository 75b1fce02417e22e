#pragma once

#include <string>
#include <vector>

#include "gpudibs/sweep.hpp"

// What a spreadsheet holds that a person reads rightly, and a program may not.
namespace gpudibs::sweeps {

/// Throws InputError for a row of units or of totals, which is no job. Returns warnings for what may be
/// meant: a word among numbers, and rows that differ only in a column that is not `used`.
std::vector<std::string> review_rows(const std::vector<GridAxis>& columns,
                                     const std::vector<std::string>& used);

}  // namespace gpudibs::sweeps
