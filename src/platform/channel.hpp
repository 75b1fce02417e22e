#pragma once

#include <deque>
#include <optional>
#include <string>
#include <utility>

#include "platform/file.hpp"

// Messages between a process and its forked child.
namespace gpudibs::platform {

/// Both are taken out in the order in which they were put in. A file arrives open, with its locks.
struct Parcel {
  static constexpr std::size_t most_files = 8;

  std::deque<std::string> words{};
  std::deque<Fd> files{};

  /// Each gives an empty one when none is left.
  std::string take_word();
  Fd take_file();
};

/// Its two ends, which close on exec. On failure errno says why.
std::optional<std::pair<Fd, Fd>> make_channel();

/// Waits for room. On failure errno says why.
[[nodiscard]] bool send(int channel, const Parcel& parcel);

/// For a few short words, which are dropped if the other end has stopped reading.
void send_if_room(int channel, const Parcel& parcel);

/// Waits for a whole parcel. Nothing if the other end has gone.
std::optional<Parcel> receive(int channel);

}  // namespace gpudibs::platform
