#include "platform/wait.hpp"

#include <poll.h>

#include <algorithm>
#include <array>

#include "base/transformed.hpp"
#include "gpudibs/errors.hpp"
#include "platform/posix/native.hpp"

namespace gpudibs::platform {

std::vector<std::size_t> wait_for_any(const Files& files, Instant until) {
  auto polled = transformed(files, [](const File* file) { return pollfd{Native::of(*file), POLLIN, 0}; });
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - SteadyClock::now()).count();
  ::poll(polled.data(), static_cast<nfds_t>(polled.size()),
         static_cast<int>(std::clamp<decltype(left)>(left, 0, 3'600'000)));
  std::vector<std::size_t> ready;
  for (std::size_t i = 0; i < polled.size(); ++i) {
    if (polled[i].revents != 0) ready.push_back(i);
  }
  return ready;
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (const std::error_code error = error_of(open_pipe(ends.data())))
    throw Error("can't make a pipe: " + error.message(), "Raise `ulimit -n`");
  return {Native::adopt(ends[0]), Native::adopt(ends[1])};
}

}  // namespace gpudibs::platform
