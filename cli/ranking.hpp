#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "command.hpp"

// Sorting a sweep's jobs by one of their results.
namespace gpudibs::cli {

inline constexpr Option sort_option{"sort", "NAME",
                                    "sort the table by this result, lowest first; -NAME for highest first"};

/// The result that a value of --sort names.
std::string sort_name(const std::string& sort);

/// The positions from 0 to `count` in that order. Numbers come first, then other text, and last empty cells.
std::vector<std::size_t> ranking(const std::string& sort, std::size_t count,
                                 const std::function<std::string(std::size_t)>& cell);

/// A cell for a terminal: short, with six digits of a number, and `-` for nothing.
std::string short_cell(const std::string& cell);

}  // namespace gpudibs::cli
