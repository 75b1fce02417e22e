#pragma once

#include <poll.h>

#include <vector>

#include "platform/deadline.hpp"

namespace gpudibs::platform {

/// Sleeps until a descriptor is readable or hung up, a signal is handled, or it is time. Gives the positions
/// of those that are ready. Negative descriptors are ignored.
inline std::vector<std::size_t> wait_for_any(const std::vector<int>& descriptors, Instant until) {
  std::vector<pollfd> polled;
  polled.reserve(descriptors.size());
  for (const int descriptor : descriptors) polled.push_back({descriptor, POLLIN, 0});
  ::poll(polled.data(), static_cast<nfds_t>(polled.size()), milliseconds_until(until));
  std::vector<std::size_t> ready;
  for (std::size_t i = 0; i < polled.size(); ++i) {
    if (polled[i].revents != 0) ready.push_back(i);
  }
  return ready;
}

}  // namespace gpudibs::platform
