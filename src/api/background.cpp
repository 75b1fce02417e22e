#include "gpudibs/background.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "jobs/acquire.hpp"
#include "jobs/job_environment.hpp"
#include "jobs/stopper.hpp"
#include "jobs/supervisor.hpp"
#include "model/request.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
namespace {

using jobs::JobFile;

void pause_for(const StoredJob& stored, const Options& options) {
  const platform::File ended = platform::watch_if_running(stored.supervisor);
  platform::wait_for_any({&ended}, platform::after(platform::Deadline::tick_period));
  if (options.on_tick) options.on_tick();
}

Job wait_for_end(const JobFile& file, const Options& options) {
  StoredJob stored = file.read();
  for (; !has_ended(stored.job.state); stored = file.read()) pause_for(stored, options);
  return stored.job;
}

/// Nothing if it was cleared meanwhile.
std::optional<JobFile> open_listed(const std::string& id) {
  try {
    return JobFile::open(id);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void check_ids(const std::vector<std::string>& ids) {
  for (const std::string& id : ids) JobFile::open(id);
}

}  // namespace

std::string submit(const Request& request, const Submission& job, const Options& options) {
  platform::require(platform::Ability::claims);
  if (job.command.empty()) throw InputError("there is no command to run");
  if (const std::error_code error = platform::check_executable(job.command.front()))
    throw InputError(text::format("can't run {}: {}", text::quote(job.command.front()), error.message()));
  if (!job.needs_gpu && (job.terms.yield || job.terms.time_limit || job.terms.release_if_idle))
    throw InputError("a job that needs no GPU has no claim that could end early");
  check_ids(job.after);
  jobs::JobOrder order{
      "",
      request,
      job,
      {.from = jobs::source_for_child(options), .python_path = options.python_path, .python = options.python},
      ""};
  if (saved_source(options) && !order.options.from)
    throw InputError("a background job needs its saved machine in a file");
  if (job.needs_gpu)
    order.queue_key =
        make_waiter(make_claim_request(request, claims::Purpose::job, "", job.terms), options).queue_key();

  const JobFile file = JobFile::create({.command = job.command,
                                        .directory = platform::real_path(".").value_or(""),
                                        .wants = job.needs_gpu ? describe(request) : "",
                                        .submitted = std::chrono::system_clock::now()});
  order.id = file.id();
  try {
    jobs::start_background_supervisor(order, file);
  } catch (const Error&) {
    file.remove();
    throw;
  }
  return file.id();
}

std::vector<Job> list_jobs() {
  std::vector<Job> all;
  for (const std::string& id : jobs::job_ids()) {
    if (const std::optional<JobFile> file = open_listed(id)) all.push_back(file->read().job);
  }
  return all;
}

std::size_t clear_jobs() {
  std::size_t cleared = 0;
  for (const std::string& id : jobs::job_ids()) {
    const std::optional<JobFile> file = open_listed(id);
    if (!file || !has_ended(file->read().job.state)) continue;
    file->remove();
    ++cleared;
  }
  return cleared;
}

void cancel_jobs(const std::vector<std::string>& ids, const Options& options) {
  check_ids(ids);
  // All are marked first, or one that waits would start in the place of one that is stopped.
  std::vector<std::string> marked;
  for (const std::string& id : ids) {
    const JobFile file = JobFile::open(id);
    if (has_ended(file.read().job.state) || file.is_cancelled()) continue;
    file.mark_cancelled();
    marked.push_back(id);
  }
  // This only wakes a supervisor, and a second signal would kill it.
  for (const std::string& id : marked) {
    const StoredJob stored = JobFile::open(id).read();
    if (platform::is_running(stored.supervisor))
      platform::send_signal(stored.supervisor.pid, platform::terminate_signal);
  }
  for (const std::string& id : ids) {
    const JobFile file = JobFile::open(id);
    const StoredJob stored = file.read();
    if (stored.job.state == JobState::running && platform::local_pid(stored.process) &&
        !platform::is_running(stored.supervisor))
      jobs::Stopper({stored.process, stored.claim, true}, {platform::terminate_signal}, Terms().grace)
          .finish();
    wait_for_end(file, options);
  }
}

std::vector<Job> wait_for_jobs(const std::vector<std::string>& ids, const Options& options) {
  check_ids(ids);
  std::vector<Job> ended;
  for (const std::string& id : ids.empty() ? jobs::job_ids() : ids) {
    const std::optional<JobFile> file = ids.empty() ? open_listed(id) : JobFile::open(id);
    if (file) ended.push_back(wait_for_end(*file, options));
  }
  return ended;
}

void read_log(const std::string& id, const std::function<void(std::string_view)>& take, bool follow,
              const Options& options) {
  const JobFile file = JobFile::open(id);
  const auto log = platform::File::open(file.log_path(), platform::File::Mode::read);
  if (!log)
    throw InputError(
        text::format("can't read {}: {}", text::printable(file.log_path()), log.error().message()));
  std::string piece(64_KiB, '\0');
  while (true) {
    const StoredJob stored = file.read();
    while (const std::size_t count = log.read(piece).count) take({piece.data(), count});
    if (!follow || has_ended(stored.job.state)) return;
    pause_for(stored, options);
  }
}

}  // namespace gpudibs
