#pragma once

#include <string>
#include <vector>

#include "gpudibs/sweep.hpp"

// Finding rows of a spreadsheet that a person would understand, but that would make wrong jobs.
namespace gpudibs::sweeps {

/// Throws InputError for a row of units or of totals. Returns warnings for likely slips: a word among
/// numbers, and rows that differ only in a column that is not among the `used` ones.
std::vector<std::string> review_rows(const std::vector<GridAxis>& columns,
                                     const std::vector<std::string>& used);

}  // namespace gpudibs::sweeps
