#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/sweep.hpp"

namespace gpudibs::sweeps {

/// The columns of a CSV file, as spreadsheets save it. Its header is the first row that has all of `needed`,
/// in any letter case and with blanks for `_`, and those columns are named as given. `dir` need not be there.
/// Throws InputError.
std::vector<GridAxis> read_columns(std::string_view content, std::vector<std::string> needed);

}  // namespace gpudibs::sweeps
