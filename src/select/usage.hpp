#pragma once

#include <optional>
#include <string>

#include "gpudibs/machine.hpp"

// What a device's readings say about who is using it.
namespace gpudibs {

/// Whether the process belongs to a graphical desktop, and so is not a compute job.
bool is_desktop(const Process& process, const Device& device);

/// The GPU memory that a graphical desktop uses, which does not make the GPU busy. If the GPU shares the
/// host's memory, all the memory in use is treated as the desktop's.
Bytes desktop_memory(const Device& device);

/// Why the device is not idle, leaving claims aside; nothing if it is.
std::optional<std::string> why_busy(const Device& device, Size tolerate);

/// Whether more memory is in use than the listed processes and a desktop explain.
bool has_unlisted_process(const Device& device);

/// Whether a process other than `self` has, or seems to have, a compute context.
bool has_compute_process(const Device& device, std::optional<int> self);

}  // namespace gpudibs
