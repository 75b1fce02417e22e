#include "platform/signals.hpp"

#include <csignal>
#include <cstring>
#include <initializer_list>
#include <utility>

#include "platform/posix/native.hpp"

namespace gpudibs::platform {
namespace {

volatile std::sig_atomic_t caught = 0;

}  // namespace

const Signal hang_up_signal{SIGHUP};
const Signal interrupt_signal{SIGINT};
const Signal terminate_signal{SIGTERM};
const Signal kill_signal{SIGKILL};
const Signal broken_pipe_signal{SIGPIPE};
const Signal child_signal{SIGCHLD};
const Signal wake_signal{SIGUSR1};
const Signal relayed_interrupt_signal{SIGALRM};
const Signal relayed_terminate_signal{SIGUSR2};

void send_signal(int pid, Signal signal) {
  ::kill(pid, static_cast<int>(signal));
}

// A table of our own, since glibc has sigabbrev_np only from 2.32.
std::optional<std::string> signal_name(Signal signal) {
  for (const auto& [number, name] : std::initializer_list<std::pair<int, const char*>>{{SIGHUP, "HUP"},
                                                                                       {SIGINT, "INT"},
                                                                                       {SIGQUIT, "QUIT"},
                                                                                       {SIGILL, "ILL"},
                                                                                       {SIGTRAP, "TRAP"},
                                                                                       {SIGABRT, "ABRT"},
                                                                                       {SIGBUS, "BUS"},
                                                                                       {SIGFPE, "FPE"},
                                                                                       {SIGKILL, "KILL"},
                                                                                       {SIGUSR1, "USR1"},
                                                                                       {SIGSEGV, "SEGV"},
                                                                                       {SIGUSR2, "USR2"},
                                                                                       {SIGPIPE, "PIPE"},
                                                                                       {SIGALRM, "ALRM"},
                                                                                       {SIGTERM, "TERM"},
                                                                                       {SIGXCPU, "XCPU"},
                                                                                       {SIGXFSZ, "XFSZ"},
                                                                                       {SIGSYS, "SYS"}}) {
    if (signal == Signal{number}) return std::string("SIG") + name;
  }
  return std::nullopt;
}

std::string signal_description(Signal signal) {
  return ::strsignal(static_cast<int>(signal));
}

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int number) { caught = number; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int number : {SIGINT, SIGTERM}) ::sigaction(number, &action, nullptr);
  ignore_write_signals();
}

int caught_stop_signal() {
  return caught;
}

void ignore_write_signals() {
  for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_IGN));
}

sigset_t signal_set(std::initializer_list<Signal> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const Signal signal : signals) sigaddset(&set, static_cast<int>(signal));
  return set;
}

bool is_pending(Signal signal) {
  sigset_t pending;
  return ::sigpending(&pending) == 0 && sigismember(&pending, static_cast<int>(signal)) == 1;
}

}  // namespace gpudibs::platform
