#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "platform/deadline.hpp"
#include "platform/file.hpp"

namespace gpudibs::platform {

using Files = std::vector<const File*>;

/// Sleeps until one of `files` is readable or hung up, a signal is handled, or the time `until`. Returns the
/// indices of the ready files. Files that are not open are ignored.
std::vector<std::size_t> wait_for_any(const Files& files, Instant until);

/// Tells which of some files became ready first, however late this process looks.
class Race {
 public:
  /// Starts watching. Of files that are ready already, the first in the list wins. A closed one never does.
  explicit Race(const Files& files);

  /// The index of the file that became ready first, or nothing yet. Call this after every signal too: any
  /// signal, even an unwatched one, puts a file from `watch_signals` on the kernel's ready list. Unless this
  /// call clears that false entry, the file could later win although it became ready second.
  std::optional<std::size_t> winner();

 private:
  File queue_;
  std::optional<std::size_t> winner_;
};

struct Pipe {
  File read;
  File write;
};

Pipe make_pipe();

}  // namespace gpudibs::platform
