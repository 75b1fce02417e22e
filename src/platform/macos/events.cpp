#include <sys/event.h>

#include <array>

#include "platform/posix/native.hpp"
#include "platform/wait.hpp"

namespace gpudibs::platform {
namespace {

constexpr timespec at_once{};

void add_to_queue(const File& queue, std::int16_t filter, int source, void* label) {
  const struct kevent change{.ident = static_cast<std::uintptr_t>(source),
                             .filter = filter,
                             .flags = EV_ADD,
                             .fflags = 0,
                             .data = 0,
                             .udata = label};
  ::kevent(Native::of(queue), &change, 1, nullptr, 0, nullptr);
}

}  // namespace

File watch_signals(std::initializer_list<Signal> signals) {
  const sigset_t set = signal_set(signals);
  ::sigprocmask(SIG_BLOCK, &set, nullptr);
  File queue = Native::adopt(::kqueue());
  for (const Signal signal : signals) add_to_queue(queue, EVFILT_SIGNAL, static_cast<int>(signal), nullptr);
  return queue;
}

void clear_signals(const File& watch) {
  std::array<struct kevent, 8> taken{};
  ::kevent(Native::of(watch), nullptr, 0, taken.data(), static_cast<int>(taken.size()), &at_once);
}

// A kqueue lists files in the order in which they became ready.
Race::Race(const Files& files) : queue_(Native::adopt(::kqueue())) {
  for (std::size_t position = 0; position < files.size(); ++position) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer is the only label that a kqueue keeps
    add_to_queue(queue_, EVFILT_READ, Native::of(*files[position]), reinterpret_cast<void*>(position));
  }
}

std::optional<std::size_t> Race::winner() {
  struct kevent event{};
  if (!winner_ && ::kevent(Native::of(queue_), nullptr, 0, &event, 1, &at_once) == 1)
    winner_ = reinterpret_cast<std::size_t>(event.udata);
  return winner_;
}

}  // namespace gpudibs::platform
