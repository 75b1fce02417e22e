#include "launch/shepherd.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "claim/keeper.hpp"
#include "os/child.hpp"
#include "os/system.hpp"
#include "os/wait.hpp"
#include "text/format.hpp"
#include "text/unicode.hpp"

namespace gpudibs::launch {
namespace {

constexpr Seconds stop_patience{5};
constexpr std::array ignored_signals{SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ};

/// From the sweep to the shepherd.
struct Message {
  long long signal = 0;
  Bytes peak = 0;
};

void send_message(const os::Fd& channel, const Message& message) {
  ::send(channel.get(), &message, sizeof message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/// In a process group of its own, so that it can be stopped with all its children. Gives an errno.
int spawn_job(pid_t& pid, const Charge& charge) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, charge.log.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, charge.log.get(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t defaults;
  sigemptyset(&defaults);
  for (const int number : ignored_signals) sigaddset(&defaults, number);
  ::posix_spawnattr_setsigdefault(&attributes, &defaults);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  const os::Fd inherited = claims::lend_lock(charge.claim);
  const int error = os::start_with(
      charge.command, charge.variables, [&](const char* path, char** arguments, char** environment) {
        return ::posix_spawn(&pid, path, &actions, &attributes, arguments, environment);
      });
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// The job's life, as its shepherd sees it.
class Watch {
 public:
  Watch(pid_t job, Charge& charge, int channel) : job_(job), charge_(charge), channel_(channel) {}

  /// Gives the exit status.
  int until_end() {
    const os::Fd ended = os::watch_process(job_);
    int status = 0;
    while (::waitpid(job_, &status, WNOHANG) == 0) {
      const std::vector<std::size_t> ready = os::wait_for_any(
          {channel_, ended.get()}, os::after(ended ? claims::refresh_period : Seconds(0.01)));
      if (ready.empty()) charge_.claim.refresh();
      if (!ready.empty() && ready.front() == 0) listen();
      press();
    }
    // Its children may be slower to go, or deaf to the first signal.
    if (stopping()) next_step_ = os::Clock::now();
    while (stopping() && steps_ < 3 && ::kill(-job_, 0) == 0) {
      press();
      os::wait_for_any({}, os::after(Seconds(0.02)));
    }
    return os::exit_status(status);
  }

  [[nodiscard]] bool stopping() const { return signal_ != 0; }

 private:
  void listen() {
    Message message;
    if (::recv(channel_, &message, sizeof message, MSG_WAITALL) != sizeof message)
      channel_ = -1;  // the sweep has gone
    if (message.peak > 0) charge_.entry.peak = message.peak;
    if (!stopping()) signal_ = static_cast<int>(message.signal);
  }

  void press() {
    if (!stopping() || os::Clock::now() < next_step_) return;
    const std::array signals{signal_, SIGTERM, SIGKILL};
    ::kill(-job_, signals.at(std::min(steps_++, signals.size() - 1)));
    next_step_ = os::after(stop_patience);
  }

  pid_t job_;
  Charge& charge_;
  int channel_;
  int signal_ = 0;
  std::size_t steps_ = 0;
  os::Instant next_step_;
};

/// Gives an errno if the end can't be recorded.
int tend(Charge charge, int channel, int journal) {
  charge.claim.take_over();
  Entry& entry = charge.entry;
  entry.text.clear();
  entry.event = Event::failed;
  pid_t job = 0;
  if (const int error = spawn_job(job, charge)) {
    entry.status = error == ENOENT ? 127 : 126;
    static_cast<void>(os::write_all(
        charge.log.get(), text::format("gpudibs: can't run {}: {}\n", text::quote(charge.command.front()),
                                       os::error_text(error))));
  } else {
    charge.claim.tie_to(os::identify_process(job));
    Watch watch(job, charge, channel);
    entry.status = watch.until_end();
    if (entry.status == 0) entry.event = Event::done;
    if (watch.stopping())
      entry.event = Event::interrupted;  // a job that saves its state and exits with 0 has not finished
  }
  entry.ended = std::chrono::system_clock::now();
  const int error = os::write_all(journal, to_line(entry)) ? 0 : errno;
  ::flock(charge.log.get(), LOCK_UN);
  return error;
}

}  // namespace

Shepherd::Shepherd(Charge charge, const Journal& journal) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
    throw Error("can't start a job: " + os::error_text() + ". Lower --jobs, or raise `ulimit -n`");
  channel_ = os::above_standard(os::Fd(ends[0]));
  const os::Fd far_end = os::above_standard(os::Fd(ends[1]));
  for (const int end : {channel_.get(), far_end.get()}) ::fcntl(end, F_SETFD, FD_CLOEXEC);

  pid_ = os::fork_to([&] {
    os::reset_signals();
    for (const int number : ignored_signals) static_cast<void>(std::signal(number, SIG_IGN));
    ::setsid();
    os::set_process_name("gpudibs-job");
    std::vector<int> kept = charge.claim.descriptors();
    kept.insert(kept.end(), {far_end.get(), charge.log.get(), journal.descriptor()});
    os::keep_only(kept);
    ::_exit(tend(std::move(charge), far_end.get(), journal.descriptor()));
  });
  charge.claim.leave();
}

void Shepherd::stop(int signal) const {
  send_message(channel_, {.signal = signal});
}

void Shepherd::report_memory(Bytes used) {
  if (used > peak_) send_message(channel_, {.peak = peak_ = used});
}

int Shepherd::reap() const {
  int status = 0;
  while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}

}  // namespace gpudibs::launch
