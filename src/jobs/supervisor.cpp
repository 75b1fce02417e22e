#include "jobs/supervisor.hpp"

#include <spawn.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "jobs/keeper.hpp"
#include "platform/child.hpp"
#include "platform/system.hpp"
#include "platform/wait.hpp"

namespace gpudibs::jobs {
namespace {

constexpr Seconds stop_patience{5};
constexpr std::array ignored_signals{SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ};

// Besides a charge, which has files, the sweep sends one of these words and a number.
constexpr const char* stop_word = "stop";
constexpr const char* peak_word = "peak";

/// In a process group of its own, so that it can be stopped with all its children. Gives an errno.
int spawn_job(pid_t& pid, const JobSpec& charge) {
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
  const platform::Fd inherited = claims::lend_lock(charge.claim);
  const int error = platform::start_with(
      charge.command, charge.variables, [&](const char* path, char** arguments, char** environment) {
        return ::posix_spawn(&pid, path, &actions, &attributes, arguments, environment);
      });
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// The job's life, as its supervisor sees it.
class Watch {
 public:
  Watch(pid_t job, JobSpec& charge, int channel) : job_(job), charge_(charge), channel_(channel) {}

  /// Gives the exit status.
  int until_end() {
    const platform::Fd ended = platform::watch_process(job_);
    int status = 0;
    while (::waitpid(job_, &status, WNOHANG) == 0) {
      const std::vector<std::size_t> ready = platform::wait_for_any(
          {channel_, ended.get()}, platform::after(ended ? claims::refresh_period : Seconds(0.01)));
      if (ready.empty()) charge_.claim.refresh();
      if (!ready.empty() && ready.front() == 0) listen();
      press();
    }
    // Its children may be slower to go, or deaf to the first signal.
    if (stopping()) next_step_ = platform::Clock::now();
    while (stopping() && steps_ < 3 && ::kill(-job_, 0) == 0) {
      press();
      platform::wait_for_any({}, platform::after(Seconds(0.02)));
    }
    return platform::exit_status(status);
  }

  [[nodiscard]] bool stopping() const { return signal_ != 0; }

 private:
  void listen() {
    std::optional<platform::Parcel> message = platform::receive(channel_);
    if (!message) {
      channel_ = -1;  // the sweep has gone
      return;
    }
    const std::string word = message->take_word();
    const std::string number = message->take_word();
    if (word == peak_word) charge_.entry.peak = text::to_integer<Bytes>(number);
    if (word == stop_word && !stopping()) signal_ = text::to_integer(number).value_or(0);
  }

  void press() {
    if (!stopping() || platform::Clock::now() < next_step_) return;
    const std::array signals{signal_, SIGTERM, SIGKILL};
    ::kill(-job_, signals.at(std::min(steps_++, signals.size() - 1)));
    next_step_ = platform::after(stop_patience);
  }

  pid_t job_;
  JobSpec& charge_;
  int channel_;
  int signal_ = 0;
  std::size_t steps_ = 0;
  platform::Instant next_step_;
};

/// Gives an errno if the end can't be recorded.
int tend(JobSpec charge, int channel, int journal) {
  Entry& entry = charge.entry;
  entry.text.clear();
  entry.event = Event::failed;
  pid_t job = 0;
  if (const int error = spawn_job(job, charge)) {
    entry.status = error == ENOENT ? 127 : 126;
    static_cast<void>(platform::write_all(
        charge.log.get(), text::format("gpudibs: can't run {}: {}\n", text::quote(charge.command.front()),
                                       platform::error_text(error))));
  } else {
    charge.claim.tie_to(platform::identify_process(job));
    Watch watch(job, charge, channel);
    entry.status = watch.until_end();
    if (entry.status == 0) entry.event = Event::done;
    if (watch.stopping())
      entry.event = Event::interrupted;  // a job that saves its state and exits with 0 has not finished
  }
  entry.ended = std::chrono::system_clock::now();
  const int error = platform::write_all(journal, to_line(entry)) ? 0 : errno;
  ::flock(charge.log.get(), LOCK_UN);
  return error;
}

/// Until the sweep has ended.
void serve(int channel, int journal) {
  while (std::optional<platform::Parcel> parcel = platform::receive(channel)) {
    if (parcel->files.empty()) continue;  // meant for the last job
    const int error = tend(unpack(std::move(*parcel)), channel, journal);
    if (!platform::send(channel, {{std::to_string(error)}})) return;
  }
}

}  // namespace

Supervisor::Supervisor(const Journal& journal) {
  std::optional<std::pair<platform::Fd, platform::Fd>> ends = platform::make_channel();
  if (!ends)
    throw Error("can't start a job: " + platform::error_text() + ". Lower --jobs, or raise `ulimit -n`");
  channel_ = std::move(ends->first);
  const int far_end = ends->second.get();
  pid_ = platform::fork_to([&] {
    platform::reset_signals();
    for (const int number : ignored_signals) static_cast<void>(std::signal(number, SIG_IGN));
    ::setsid();
    platform::set_process_name("gpudibs-job");
    platform::keep_only({far_end, journal.descriptor()});
    serve(far_end, journal.descriptor());
  });
}

Supervisor::~Supervisor() {
  if (!channel_) return;
  ::shutdown(channel_.get(), SHUT_RDWR);  // closing is not heard while a fork of the host has a copy
  if (!busy_) platform::reap(pid_);
}

bool Supervisor::start(const platform::Parcel& charge) {
  peak_ = 0;
  busy_ = platform::send(channel_.get(), charge);
  return busy_;
}

void Supervisor::stop(int signal) const {
  platform::send_if_room(channel_.get(), {{stop_word, std::to_string(signal)}});
}

void Supervisor::report_memory(Bytes used) {
  if (used <= peak_) return;
  peak_ = used;
  platform::send_if_room(channel_.get(), {{peak_word, std::to_string(used)}});
}

int Supervisor::finish() {
  busy_ = false;
  std::optional<platform::Parcel> answer = platform::receive(channel_.get());
  return answer ? text::to_integer(answer->take_word()).value_or(0) : 0;
}

}  // namespace gpudibs::jobs
