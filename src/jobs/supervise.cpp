#include "jobs/supervise.hpp"

#include <algorithm>
#include <array>
#include <thread>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "claims/store/record_file.hpp"
#include "jobs/job_spec.hpp"
#include "platform/child.hpp"
#include "platform/lock.hpp"
#include "platform/process.hpp"
#include "platform/uptime.hpp"

namespace gpudibs::jobs {
namespace {

using claims::RecordFile;
using platform::File;

/// On a system that can't announce a process's end.
constexpr Seconds process_poll{0.02};

platform::Message next_message(const File& channel) {
  std::optional<platform::Message> message = platform::receive(channel);
  if (!message || message->empty()) throw Error("the caller has gone");
  return std::move(*message);
}

void keep_claim(RecordFile& claim, std::optional<int> pid) {
  const File ended = pid ? platform::watch_process(*pid) : File();
  const bool must_poll = pid && !ended;
  const std::optional<Seconds> until = claim.record().until;
  while (!claim.is_revoked() && (!must_poll || platform::process_exists(*pid))) {
    const Seconds left = until ? *until - platform::uptime() : Seconds::max();
    if (left.count() <= 0) return;
    if (!claim.keep_alive({&ended, &claim.exit_fifo()}, must_poll ? std::min(left, process_poll) : left)
             .empty())
      return;
  }
}

/// Stops a job's process group: with the signal that was asked for, then SIGTERM, and then SIGKILL.
class Stopper {
 public:
  explicit Stopper(platform::Signal first)
      : signals_{first, platform::terminate_signal, platform::kill_signal} {}

  void signal_if_due(const platform::Child& job) {
    if (platform::Clock::now() < next_) return;
    job.signal_group(signals_.at(std::min(sent_++, signals_.size() - 1)));
    next_ = platform::after(Seconds(5));
  }

  /// The job's children may be slower to go than the job, or ignore the first signal.
  void stop_leftovers(const platform::Child& job) {
    next_ = platform::Clock::now();
    while (sent_ < signals_.size() && job.group_exists()) {
      signal_if_due(job);
      std::this_thread::sleep_for(process_poll);
    }
  }

 private:
  std::array<platform::Signal, 3> signals_;
  std::size_t sent_ = 0;
  platform::Instant next_;
};

/// Keeps the claim and obeys the sweep until the job ends. Fills in how it ended.
void wait_for_job(platform::Child& job, RecordFile& claim, File& channel, JournalEntry& entry) {
  const File ended = platform::watch_process(job.pid());
  std::optional<Stopper> stopper;
  while (!job.status()) {
    const std::vector<std::size_t> ready =
        claim.keep_alive({&channel, &ended}, ended ? Seconds::max() : process_poll);
    if (!ready.empty() && ready.front() == 0) {
      const platform::Message message = platform::receive(channel).value_or(platform::Message());
      if (message.size() != 2) {
        channel = File();  // the sweep has gone, and the job goes on
      } else if (message[0] == peak_word) {
        entry.peak = text::to_integer<Bytes>(message[1]);
      } else if (message[0] == stop_word && !stopper) {
        stopper.emplace(platform::Signal{text::to_integer(message[1]).value_or(0)});
      }
    }
    if (stopper) stopper->signal_if_due(job);
  }
  if (stopper) stopper->stop_leftovers(job);
  entry.status = job.status();
  entry.event = entry.status == 0 ? Event::done : Event::failed;
  if (stopper)
    entry.event = Event::interrupted;  // a job that saves its state and exits with 0 has not finished
}

/// Returns the journal's entry for the job's end.
JournalEntry run_job(const JobSpec& spec, RecordFile& claim, File& channel, const File& log) {
  JournalEntry entry = spec.entry;
  entry.text.clear();
  try {
    // With a copy of the lock, the job keeps its claim even if we are killed.
    const File lock = platform::inheritable_copy(claim.locked_file());
    platform::Child job = platform::start_job(spec.command, spec.variables, log);
    claim.set_process(platform::identify_process(job.pid()));
    wait_for_job(job, claim, channel, entry);
  } catch (const std::system_error& error) {
    log.try_write(text::format("gpudibs: can't run {}: {}\n", text::quote(spec.command.front()),
                               error.code().message()));
    entry.event = Event::failed;
    entry.status = error.code() == std::errc::no_such_file_or_directory ? 127 : 126;  // as a shell has it
  }
  entry.ended = std::chrono::system_clock::now();
  return entry;
}

void supervise_job(File& channel, std::span<File> files) {
  platform::ignore_stop_signals();
  const File& log = files[0];
  const File& journal = files[1];
  std::error_code error;
  {
    RecordFile claim(next_message(channel), files.subspan(2));
    error = journal.write(to_line(run_job(job_from(next_message(channel)), claim, channel, log)));
    static_cast<void>(platform::set_flock(log, platform::Lock::none));
  }
  platform::send(channel, {std::to_string(error.value())});
}

}  // namespace

void supervise(const std::vector<std::string>& arguments) {
  const bool understood = arguments.size() == 2 && arguments[0] == supervisor_protocol;
  const std::size_t count = understood ? text::to_integer<std::uint8_t>(arguments[1]).value_or(0) : 0;
  if (count < 3) throw InputError("supervise is started by gpudibs itself, and is not for people");
  platform::enter_background("gpudibs-superv");
  std::vector<File> files = platform::inherited_files(count);
  File& channel = files.front();
  platform::send(channel, {ready_word});

  const platform::Message task = next_message(channel);
  if (task.front() == run_word) {
    supervise_job(channel, std::span(files).subspan(1));
    return;
  }
  const platform::Message description = next_message(channel);
  channel = File();
  platform::detach();
  RecordFile claim(description, std::span(files).subspan(1));
  keep_claim(claim, text::to_integer(task.at(1)));
}

}  // namespace gpudibs::jobs
