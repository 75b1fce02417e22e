#include "platform/wait.hpp"

#include <algorithm>
#include <thread>

#include "gpudibs/errors.hpp"
#include "platform/signals.hpp"
#include "platform/windows/native.hpp"

namespace gpudibs::platform {
namespace {

bool is_ready(const File& file) {
  DWORD waiting = 0;
  // PeekNamedPipe fails for a pipe whose writer has gone, and for a plain file. Neither blocks a read.
  return file &&
         (::PeekNamedPipe(Native::of(file), nullptr, 0, nullptr, &waiting, nullptr) == 0 || waiting > 0);
}

}  // namespace

// Windows can't wait for an anonymous pipe, so this polls every few milliseconds.
std::vector<std::size_t> wait_for_any(const Files& files, Instant until) {
  const int signal_before = caught_stop_signal();
  while (true) {
    std::vector<std::size_t> ready;
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (is_ready(*files[i])) ready.push_back(i);
    }
    if (!ready.empty() || SteadyClock::now() >= until || caught_stop_signal() != signal_before) return ready;
    std::this_thread::sleep_until(std::min(until, after(Seconds(files.empty() ? 0.05 : 0.002))));
  }
}

Pipe make_pipe() {
  HANDLE read = nullptr;
  HANDLE write = nullptr;
  if (::CreatePipe(&read, &write, nullptr, 64_KiB) == 0)
    throw Error("can't make a pipe: " + last_error().message());
  return {Native::adopt(read), Native::adopt(write)};
}

}  // namespace gpudibs::platform
