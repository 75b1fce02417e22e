#pragma once

#include <cstddef>
#include <string_view>

#include "gpudibs/errors.hpp"
#include "gpudibs/machine.hpp"

// The rules that all formats of saved machines share.
namespace gpudibs {

/// The error for a file that ends too soon; `where` completes "it is cut off ...".
InputError cut_off(std::string_view where, std::string_view command);

/// Throws if `count` devices are past the limit. Readers call it as they go, to refuse early.
void check_device_count(std::size_t count);

/// Throws if XML or JSON nests deeper than the limit.
void check_depth(int depth);

/// Fills in what follows from the other readings, and throws InputError for what no real machine could have.
void finish_saved_machine(Machine& machine);

}  // namespace gpudibs
