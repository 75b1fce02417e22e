#pragma once

#include <cstddef>
#include <string_view>

#include "gpudibs/errors.hpp"
#include "gpudibs/machine.hpp"

// Checks shared by the parsers of files that describe a machine's GPUs, such as saved nvidia-smi output.
namespace gpudibs {

/// The error for a truncated file that describes a machine. `where` completes "the file is cut off ...", and
/// `command` is the one whose output the file should hold.
InputError cut_off(std::string_view where, std::string_view command);

/// Throws InputError if `count` is more than `max_devices`. Parsers call it as they go, to refuse early.
void check_device_count(std::size_t count);

/// Throws if XML or JSON nests deeper than the limit.
void check_depth(int depth);

/// Completes a parsed machine with the readings that follow from others, such as free memory. Throws
/// InputError for what no real machine could have, such as one UUID twice.
void finish_saved_machine(Machine& machine);

}  // namespace gpudibs
