#include "jobs/supervise.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "claims/store/record_file.hpp"
#include "jobs/job_spec.hpp"
#include "jobs/stopper.hpp"
#include "jobs/terms_watch.hpp"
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

std::optional<std::string> optional_word(const std::string& word) {
  return word.empty() ? std::nullopt : std::optional(word);
}

Stopper stopper_for_terms(JobMarks job, const RecordFile& claim) {
  return {std::move(job), {platform::terminate_signal}, claim.record().grace};
}

void tell(const File& output, const EarlyEnd& end) {
  output.try_write(text::format("gpudibs: the job {}\n", end.words));
}

/// The job's children may be slower to go than the job, and still use its GPUs.
void finish_stopping(Stopper& stopper, RecordFile& claim) {
  while (stopper.step()) claim.keep_alive({}, Stopper::period);
}

/// Returns once the claim is over, or when its process must be stopped, and then says why.
std::optional<EarlyEnd> keep_claim(RecordFile& claim, std::optional<int> pid, TermsWatch& terms,
                                   const File& output) {
  const File ended = pid ? platform::watch_process(*pid) : File();
  const bool must_poll = pid && !ended;
  while (!claim.is_revoked() && (!must_poll || platform::process_exists(*pid))) {
    if (claim.record().until) claim.read_extension();
    const Seconds left = claim.record().until.value_or(Seconds::max()) - platform::uptime();
    const Seconds limit = std::min({left, terms.time_to_check(), must_poll ? process_poll : left});
    if (left.count() <= 0 || !claim.keep_alive({&ended, &claim.exit_fifo()}, limit).empty()) break;
    std::optional<EarlyEnd> end = terms.check();
    if (!end) continue;
    if (end->cause != EarlyEnd::Cause::idle) return end;
    tell(output, *end);
    if (!claim.record().deadline) break;
  }
  return std::nullopt;
}

void supervise_claim(File& channel, const platform::Message& task, std::span<File> files) {
  const platform::Message description = next_message(channel);
  channel = File();
  platform::detach();
  const bool has_output = !task.at(3).empty();
  const File output = has_output ? std::move(files[0]) : File();
  if (has_output) platform::ignore_broken_pipes();
  RecordFile claim(description, files.subspan(has_output ? 1 : 0));
  TermsWatch terms(claim, optional_word(task.at(2)));
  const std::optional<EarlyEnd> end = keep_claim(claim, text::to_integer(task.at(1)), terms, output);
  const std::optional<ProcessId> job = claim.record().process;
  if (!end || !job) return;
  tell(output, *end);
  Stopper stopper = stopper_for_terms({*job, claim.record().id}, claim);
  finish_stopping(stopper, claim);
}

/// Keeps the claim and obeys the sweep until the job ends. Fills in how it ended.
void wait_for_job(platform::Child& job, RecordFile& claim, TermsWatch& terms, File& channel, const File& log,
                  JournalEntry& entry) {
  const JobMarks marks{platform::identify_process(job.pid()), claim.record().id, true};
  claim.set_process(marks.first);
  const File ended = platform::watch_process(job.pid());
  std::optional<Stopper> stopper;
  Event if_stopped = Event::interrupted;  // a job that saves its state and exits with 0 has not finished
  while (!job.status()) {
    const std::vector<std::size_t> ready =
        claim.keep_alive({&channel, &ended}, ended && !stopper ? terms.time_to_check() : process_poll);
    if (!ready.empty() && ready.front() == 0) {
      const platform::Message message = platform::receive(channel).value_or(platform::Message());
      if (message.size() != 2) {
        channel = File();  // the sweep has gone, and the job goes on
      } else if (message[0] == peak_word) {
        entry.peak = text::to_integer<Bytes>(message[1]);
      } else if (message[0] == stop_word && !stopper) {
        const platform::Signal first{text::to_integer(message[1]).value_or(0)};
        stopper = Stopper(marks, {first, platform::terminate_signal}, Seconds(5));
      }
    }
    const std::optional<EarlyEnd> end = stopper || job.status() ? std::nullopt : terms.check();
    if (end) tell(log, *end);
    if (end && end->cause != EarlyEnd::Cause::idle) {
      stopper = stopper_for_terms(marks, claim);
      entry.text = "it " + end->words;
      if_stopped = end->cause == EarlyEnd::Cause::time_limit ? Event::failed : Event::interrupted;
    }
    if (stopper) stopper->step();
  }
  entry.status = job.status();
  entry.event = entry.status == 0 ? Event::done : Event::failed;
  if (!stopper) return;
  finish_stopping(*stopper, claim);
  entry.event = if_stopped;
}

/// Returns the journal's entry for the job's end.
JournalEntry run_job(const JobSpec& spec, RecordFile& claim, TermsWatch& terms, File& channel,
                     const File& log) {
  JournalEntry entry = spec.entry;
  entry.text.clear();
  try {
    // With a copy of the lock, the job keeps its claim even if we are killed.
    const File lock = platform::inheritable_copy(claim.locked_file());
    platform::Child job = platform::start_job(spec.command, spec.variables, log);
    wait_for_job(job, claim, terms, channel, log, entry);
  } catch (const std::system_error& error) {
    log.try_write(text::format("gpudibs: can't run {}: {}\n", text::quote(spec.command.front()),
                               error.code().message()));
    entry.event = Event::failed;
    entry.status = error.code() == std::errc::no_such_file_or_directory ? 127 : 126;  // as a shell has it
  }
  entry.ended = std::chrono::system_clock::now();
  return entry;
}

void supervise_job(File& channel, const platform::Message& task, std::span<File> files) {
  platform::ignore_stop_signals();
  const File& log = files[0];
  const File& journal = files[1];
  std::error_code error;
  {
    RecordFile claim(next_message(channel), files.subspan(2));
    TermsWatch terms(claim, optional_word(task.at(1)));
    error = journal.write(to_line(run_job(job_from(next_message(channel)), claim, terms, channel, log)));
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
    supervise_job(channel, task, std::span(files).subspan(1));
  } else {
    supervise_claim(channel, task, std::span(files).subspan(1));
  }
}

}  // namespace gpudibs::jobs
