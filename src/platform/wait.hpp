#pragma once

#include <cstddef>
#include <vector>

#include "platform/deadline.hpp"
#include "platform/file.hpp"

namespace gpudibs::platform {

using Files = std::vector<const File*>;

/// Sleeps until a file is readable or hung up, a signal is handled, or it is time. Returns the positions of
/// the files that are ready. Files that are not open are ignored.
std::vector<std::size_t> wait_for_any(const Files& files, Instant until);

struct Pipe {
  File read;
  File write;
};

/// Throws Error.
Pipe make_pipe();

}  // namespace gpudibs::platform
