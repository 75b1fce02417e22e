#include "platform/signals.hpp"

#include <csignal>
#include <initializer_list>
#include <tuple>

namespace gpudibs::platform {
namespace {

volatile std::sig_atomic_t caught = 0;

}  // namespace

const Signal terminate_signal{SIGTERM};
const Signal kill_signal{SIGKILL};

void send_signal(int pid, Signal signal) {
  ::kill(pid, static_cast<int>(signal));
}

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int number) { caught = number; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int number : {SIGINT, SIGTERM}) ::sigaction(number, &action, nullptr);
  for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_IGN));
}

int caught_stop_signal() {
  return caught;
}

void ignore_broken_pipes() {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
}

void ignore_stop_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ})
    static_cast<void>(std::signal(number, SIG_IGN));
}

}  // namespace gpudibs::platform
