#include "jobs/supervise.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "claims/store/record_file.hpp"
#include "jobs/background/supervise_job.hpp"
#include "jobs/job_spec.hpp"
#include "jobs/running_job.hpp"
#include "jobs/sweep/attempt_file.hpp"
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

void tell(const File& output, const EarlyEnd& end) {
  output.try_write(text::format("gpudibs: the job {}\n", end.words));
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
  platform::detach("/");
  const bool has_output = !task.at(3).empty();
  const File output = has_output ? std::move(files[0]) : File();
  if (has_output) platform::ignore_broken_pipes();
  RecordFile claim(description, files.subspan(has_output ? 1 : 0));
  TermsWatch terms(claim, optional_word(task.at(2)));
  const std::optional<EarlyEnd> end = keep_claim(claim, text::to_integer(task.at(1)), terms, output);
  const std::optional<ProcessId> job = claim.record().process;
  if (!end || !job) return;
  tell(output, *end);
  Stopper stopper({*job, claim.record().id}, {platform::terminate_signal}, claim.record().grace);
  while (stopper.step()) claim.keep_alive({}, Stopper::period);
}

JobEnd obey_sweep(RunningJob job, File& channel, std::optional<Bytes>& peak) {
  while (!job.has_ended()) {
    if (!job.wait(channel)) continue;
    const platform::Message message = platform::receive(channel).value_or(platform::Message());
    if (message.size() != 2) {
      channel = File();  // the sweep has gone, and the job goes on
    } else if (message[0] == peak_word) {
      peak = text::to_integer<Bytes>(message[1]);
    } else if (message[0] == stop_word) {
      job.stop({platform::Signal{text::to_integer(message[1]).value_or(0)}, platform::terminate_signal},
               Seconds(5));
    }
  }
  return job.finish();
}

/// A job that saves its state when it is stopped, and exits with 0, has not finished.
Event event_for(const JobEnd& end) {
  if (end.cause == JobEnd::Cause::exit) return end.status == 0 ? Event::done : Event::failed;
  return end.cause == JobEnd::Cause::time_limit ? Event::failed : Event::interrupted;
}

void supervise_job(File& channel, const platform::Message& task, std::span<File> files) {
  platform::ignore_stop_signals();
  const File& log = files[0];
  const File& attempt = files[1];
  const File& journal = files[2];
  RecordFile claim(next_message(channel), files.subspan(3));
  JobSpec spec = job_from(next_message(channel));
  JournalEntry& entry = spec.entry;
  JobEnd end;
  try {
    const File lock = platform::inheritable_copy(attempt);
    end = obey_sweep(RunningJob(spec.command, spec.variables, log, &claim, optional_word(task.at(1))),
                     channel, entry.peak);
  } catch (const std::system_error& error) {
    end = failure_to_start(spec.command, error.code());
  }
  if (!end.note.empty()) log.try_write(text::format("gpudibs: {}\n", end.note));
  entry.event = event_for(end);
  entry.status = end.status;
  entry.text = end.note;
  entry.ended = std::chrono::system_clock::now();
  save_end(attempt, entry);
  const std::error_code error = journal.write(to_line(entry));
  for (const File* locked : {&log, &attempt})
    static_cast<void>(platform::set_flock(*locked, platform::Lock::none));
  claim.withdraw();
  platform::send(channel, {std::to_string(error.value())});
}

}  // namespace

void supervise(const std::vector<std::string>& arguments) {
  const bool understood = arguments.size() == 2 && arguments[0] == supervisor_protocol;
  const std::size_t count = understood ? text::to_integer<std::uint8_t>(arguments[1]).value_or(0) : 0;
  if (count < 2) throw InputError("supervise is started by gpudibs itself, and is not for people");
  platform::enter_background(supervisor_name);
  std::vector<File> files = platform::inherited_files(count);
  File& channel = files.front();
  platform::send(channel, {ready_word});

  const platform::Message task = next_message(channel);
  if (task.front() == run_word) {
    supervise_job(channel, task, std::span(files).subspan(1));
  } else if (task.front() == submit_word) {
    const JobOrder order = order_from(next_message(channel));
    platform::detach(".");
    supervise_background_job(order, JobFile(order.id, std::move(files.at(1))), [&] { channel = File(); });
  } else {
    supervise_claim(channel, task, std::span(files).subspan(1));
  }
}

}  // namespace gpudibs::jobs
