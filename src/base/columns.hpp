#pragma once

#include <string>
#include <vector>

namespace gpudibs::text {

using Rows = std::vector<std::vector<std::string>>;

/// Lays out a table: one indented line for each row of printable cells, with the columns aligned.
std::vector<std::string> align(const Rows& rows);

}  // namespace gpudibs::text
