#include "jobs/job_file.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "json/stored.hpp"
#include "platform/lock.hpp"
#include "platform/process.hpp"
#include "platform/signals.hpp"
#include "supervisor/attached.hpp"
#include "supervisor/inbox.hpp"

namespace gpudibs::jobs {
namespace {

using platform::File;
using std::filesystem::perms;

constexpr std::size_t progress_size = 4_KiB;

std::string padded_line(Progress progress) {
  Outcome& outcome = progress.outcome;
  std::string line = json::to_line(progress);
  for (std::size_t room = 512; line.size() >= progress_size && room > 0; room /= 2) {
    for (std::string* words :
         {&progress.waits_for, &outcome.detail, &outcome.notices, &outcome.gpus, &outcome.evidence.neighbour,
          &outcome.evidence.gpu_fault, &outcome.evidence.exception})
      *words = text::shorten(text::printable(*words), room);
    line = json::to_line(progress);
  }
  if (line.size() >= progress_size) {
    progress.moved_to.clear();
    line = json::to_line(progress);
  }
  line.resize(progress_size - 1, ' ');
  return line + '\n';
}

std::string content_of(const File& file) {
  std::string content(std::min<std::size_t>(file.info().size, 16_MiB), '\0');
  content.resize(file.read_at(0, content).count);
  return content;
}

}  // namespace

Error cannot_write(const std::string& path, std::error_code error, const std::string& remedy) {
  return Error(text::format("can't write {}: {}", text::printable(path), error.message()),
               platform::is_out_of_space(error) ? "Free some space" : remedy);
}

JobFile JobFile::create(const std::string& path, const StoredJob& job) {
  const std::string draft = path + ".new";
  platform::remove_file(draft);
  const File appending = File::open(draft, File::Mode::create);
  std::error_code error = appending
                              ? appending.write(padded_line(job.progress) + json::to_line(job.spec) + '\n')
                              : appending.error();
  JobFile created(File::open(draft, File::Mode::read_write));
  if (!error)
    error = created.file_ ? platform::set_record_lock(created.file_, platform::Lock::exclusive)
                          : created.file_.error();
  if (!error) std::filesystem::rename(draft, path, error);
  if (!error) return created;
  platform::remove_file(draft);
  throw cannot_write(path, error);
}

std::optional<JobFile> JobFile::open(const std::string& path) {
  File file = File::open(path, File::Mode::read);
  if (file) return JobFile(std::move(file));
  if (file.error() == std::errc::no_such_file_or_directory) return std::nullopt;
  throw Error(text::format("can't read {}: {}", text::printable(path), file.error().message()));
}

StoredJob JobFile::parse() const {
  // A read can see half of a write, so read until two reads agree.
  std::string content = content_of(file_);
  for (std::string earlier; content != earlier; content = content_of(file_)) earlier = content;
  std::string_view lines = content;
  const std::string_view progress = text::take_until(lines, '\n');
  return json::read_job(progress, lines);
}

StoredJob JobFile::read() const {
  const bool locked = is_locked();  // checked first: a supervisor writes the end before it unlocks
  StoredJob job;
  std::string why_lost = "the machine was restarted, or its supervisor was killed";
  try {
    job = parse();
    if (job.progress.supervisor.pid == 0) why_lost = "it was never handed to a supervisor";
  } catch (const InputError& error) {
    job.progress.waits_for = why_lost = text::format("its file can't be read: {}", error.what());
  }
  Progress& progress = job.progress;
  if (locked || progress.phase == Phase::ended || platform::is_running(progress.process)) return job;
  progress.phase = Phase::ended;
  progress.outcome.ending = is_cancelled() ? Ending::cancelled : Ending::lost;
  progress.outcome.detail = is_cancelled() ? "" : why_lost;
  return job;
}

void JobFile::save(Progress progress) const {
  file_.try_write_at(0, padded_line(std::move(progress)));
}

bool JobFile::is_locked() const {
  return platform::is_record_locked(file_);
}

void JobFile::unlock() const {
  static_cast<void>(platform::set_record_lock(file_, platform::Lock::none));
}

void JobFile::change_mode(perms add, perms remove) const {
  if (const std::error_code error = file_.set_permissions((file_.info().permissions | add) & ~remove))
    throw cannot_write(file_.path().value_or("a job's record"), error);
}

void JobFile::mark_cancelled() const {
  change_mode(perms::none, perms::owner_write);
}

void JobFile::mark_first() const {
  change_mode(perms::owner_exec, perms::none);
}

bool JobFile::is_cancelled() const {
  return (file_.info().permissions & perms::owner_write) == perms::none;
}

bool JobFile::is_marked_first() const {
  return (file_.info().permissions & perms::owner_exec) != perms::none;
}

void JobFile::clear_first_mark() const {
  change_mode(perms::none, perms::owner_exec);
}

void JobFile::wake() const {
  const StoredJob job = read();
  // Signal only a real supervisor: a user's program that runs a sweep itself would be killed by the signal.
  if (job.spec.is_for_supervisor() && platform::is_running(job.progress.supervisor))
    platform::send_signal(job.progress.supervisor.pid, platform::wake_signal);
}

void stop_if_orphaned(const JobFile& record) {
  const StoredJob job = record.read();
  const Progress& progress = job.progress;
  supervisor::JobMarks marks{.first = progress.process, .claim = progress.claim, .leads_group = true};
  // The supervisors may have been killed just after they started the job, before they could record its pid.
  // The job is then alone in their session with the `cat` that writes its log.
  if (const ProcessId& writer = progress.log_writer;
      progress.process.pid == 0 && platform::is_running(writer))
    marks = {
        .first = progress.supervisor, .log_writer = writer.pid, .session = platform::session_of(writer.pid)};
  if (job.state() != JobState::running || !platform::local_pid(marks.first)) return;
  if (platform::is_running(progress.supervisor) || platform::is_running(progress.standby)) return;
  supervisor::stop_orphan(marks, job.spec.terms.grace);
}

std::optional<supervisor::Stop> stop_request(const JobFile& file) {
  if (file.is_cancelled()) return supervisor::Stop{Ending::cancelled};
  const std::optional<platform::Signal> signal = supervisor::Inbox::stop_signal();
  if (!signal) return std::nullopt;
  return supervisor::Stop{Ending::stopped, "it was told to stop", *signal};
}

}  // namespace gpudibs::jobs
