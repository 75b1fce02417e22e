#include <sys/epoll.h>
#include <sys/signalfd.h>

#include <array>

#include "platform/posix/native.hpp"
#include "platform/wait.hpp"

namespace gpudibs::platform {

File watch_signals(std::initializer_list<Signal> signals) {
  const sigset_t set = signal_set(signals);
  ::sigprocmask(SIG_BLOCK, &set, nullptr);
  return Native::adopt(::signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
}

void clear_signals(const File& watch) {
  std::array<char, 8 * sizeof(signalfd_siginfo)> taken{};
  static_cast<void>(watch.read(taken));
}

// epoll lists files in the order in which they became ready.
Race::Race(const Files& files) : queue_(Native::adopt(::epoll_create1(EPOLL_CLOEXEC))) {
  for (std::size_t position = 0; position < files.size(); ++position) {
    epoll_event event{.events = EPOLLIN, .data = {.u64 = position}};
    ::epoll_ctl(Native::of(queue_), EPOLL_CTL_ADD, Native::of(*files[position]), &event);
  }
}

std::optional<std::size_t> Race::winner() {
  epoll_event event{};
  if (!winner_ && ::epoll_wait(Native::of(queue_), &event, 1, 0) == 1) winner_ = std::size_t{event.data.u64};
  return winner_;
}

}  // namespace gpudibs::platform
