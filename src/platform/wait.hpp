#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "platform/deadline.hpp"
#include "platform/file.hpp"

namespace gpudibs::platform {

using Files = std::vector<const File*>;

/// Sleeps until a file is readable or hung up, a signal is handled, or it is time. Returns the positions of
/// the files that are ready. Files that are not open are ignored.
std::vector<std::size_t> wait_for_any(const Files& files, Instant until);

/// Tells which of some files became ready first, however late this process looks.
class Race {
 public:
  /// Of files that are ready already, the first in the list wins. One that is not open never does.
  explicit Race(const Files& files);

  /// Its position in the list. Nothing while none is ready. Ask after each signal too: any signal gives a
  /// file from `watch_signals` an early place, which it keeps until this finds it not ready.
  std::optional<std::size_t> winner();

 private:
  File queue_;
  std::optional<std::size_t> winner_;
};

struct Pipe {
  File read;
  File write;
};

/// Throws Error.
Pipe make_pipe();

}  // namespace gpudibs::platform
