#include "platform/signals.hpp"

#include <atomic>
#include <csignal>

#include "platform/windows/native.hpp"

namespace gpudibs::platform {
namespace {

constinit std::atomic<int> caught = 0;

BOOL WINAPI note_first_interrupt(DWORD /*event*/) {
  return caught.exchange(SIGINT) == 0 ? TRUE : FALSE;
}

}  // namespace

void catch_stop_signals() {
  ::SetConsoleCtrlHandler(note_first_interrupt, TRUE);
}

int caught_stop_signal() {
  return caught;
}

// Windows has no SIGPIPE: a write to a closed pipe only fails.
void ignore_write_signals() {}

}  // namespace gpudibs::platform
