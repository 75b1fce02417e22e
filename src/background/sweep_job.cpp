#include "background/sweep_job.hpp"

#include "background/handle.hpp"
#include "background/notify.hpp"
#include "background/submit.hpp"
#include "base/columns.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "jobs/state_folder.hpp"
#include "platform/process.hpp"

namespace gpudibs::background {
namespace {

/// Removes a foreground sweep from the user's jobs when it goes out of scope.
class Listing {
 public:
  explicit Listing(std::string id) : id_(std::move(id)) {}
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;
  ~Listing() { jobs::remove_job(id_); }  // NOLINT(bugprone-exception-escape): its folder was found before

 private:
  std::string id_;
};

void set_outcome(const SweepReport& report, bool is_cancelled, Progress& progress) {
  const std::size_t total = report.jobs.size();
  const std::size_t done = report.count(JobState::done);
  const std::size_t failed = report.count(JobState::failed);
  progress.sweep = {total, done, 0, failed};
  Outcome& outcome = progress.outcome;
  outcome.status = done == total ? 0 : 1;
  if (done == total) return;
  if (is_cancelled) {
    outcome.ending = Ending::cancelled;
  } else if (report.stopped || report.count(JobState::interrupted) > 0) {
    outcome.ending = Ending::stopped;
    outcome.detail = report.stopped ? "it was told to stop" : "some of its jobs were interrupted";
  } else {
    outcome.ending = Ending::fault;
    outcome.detail = text::format("{} of its {} {}", total - done, text::count_of(total, "job"),
                                  failed == total - done ? "failed" : "did not succeed");
    const auto first =
        std::ranges::find_if(report.jobs, [](const JobResult& job) { return job.cause.has_value(); });
    if (first != report.jobs.end())
      outcome.detail += text::format("; job {}: {}", first->number, first->cause.value_or(Cause()).line);
  }
}

}  // namespace

SweepReport run_as_job(const sweeps::OpenSweep& sweep, sweeps::Feed feed, Sweep settings,
                       const jobs::JobFile& file, Progress& progress, Options options) {
  const auto log = platform::File::open(jobs::log_path(sweep.id), platform::File::Mode::append);
  const auto add_to_log = [&](const std::string& line) { log.try_write("gpudibs: " + line + '\n'); };
  settings.on_event = [&, tell = settings.on_event](const std::string& line, bool notable) {
    add_to_log(line);
    if (tell) tell(line, notable);
  };
  options.on_wait = [&, tell = options.on_wait](const std::string& message) {
    add_to_log(message);
    progress.waits_for = message.substr(0, message.find('\n'));
    if (tell) tell(message);
  };
  settings.on_progress = [&, show = settings.on_progress, saved = std::string(),
                          folder = file.read().spec.dir](const SweepProgress& now) mutable {
    progress.sweep = now;
    if (now.running > 0) progress.waits_for.clear();
    if (sweep.folder.path() != folder) progress.moved_to = folder = sweep.folder.path();
    const std::string news = text::format("{} {} {} {} {} {}", now.total, now.done, now.running, now.failed,
                                          progress.waits_for, folder);
    if (std::exchange(saved, news) != news) file.save(progress);
    if (show) show(now);
  };
  settings.stop_signal = [&, asked = settings.stop_signal] {
    const int signal = asked ? asked() : 0;
    return signal == 0 && file.is_cancelled() ? static_cast<int>(platform::terminate_signal) : signal;
  };
  progress.phase = Phase::running;
  progress.waits_for.clear();
  progress.outcome.started = std::chrono::system_clock::now();
  progress.sweep = {.total = sweep.jobs.size()};
  file.save(progress);

  SweepReport report = sweeps::run_sweep(sweep, std::move(feed), settings, run_supervisor, options);
  set_outcome(report, file.is_cancelled(), progress);
  if (sweep.caller != nullptr) return report;
  for (const std::string& warning : report.warnings) add_to_log("warning: " + warning);
  const SweepTable summary = summarize(report, settings.sort);
  for (const std::string& warning : summary.warnings) add_to_log("warning: " + warning);
  log.try_write(text::format("{}\n\n{}\n", text::join(text::align(summary.rows), "\n"), summary.text));
  return report;
}

SweepReport run_in_foreground(sweeps::OpenSweep sweep, const Request& request, sweeps::Feed feed,
                              const Sweep& settings, const Options& options) {
  StoredJob job{make_sweep_spec(request, sweep, settings, {}, options),
                {.supervisor = platform::identify_process(platform::own_pid())}};
  if (job.spec.sweep) job.spec.sweep->foreground = true;
  std::optional<Listing> listing;
  std::optional<jobs::JobFile> file;
  try {
    listing.emplace(sweep.id = jobs::take_next_id(options));
    file = jobs::JobFile::create(jobs::record_path(sweep.id), job);
  } catch (const Error&) {
    sweep.id.clear();  // without a state folder, the sweep runs with no id
  }
  Progress& progress = job.progress;
  SweepReport report;
  const auto conclude = [&] {
    progress.phase = Phase::ended;
    progress.outcome.ended = std::chrono::system_clock::now();
    if (file) file->save(progress);  // so that a `gpudibs wait` on this sweep sees its outcome
    if (settings.notify.empty()) return;
    if (std::optional<std::string> failure = notify(settings.notify, job_of(sweep.id, job), options))
      report.warnings.push_back(std::move(*failure));
  };
  try {
    if (file) {
      report = run_as_job(sweep, std::move(feed), settings, *file, progress, options);
    } else {
      progress.outcome.started = std::chrono::system_clock::now();
      report = sweeps::run_sweep(sweep, std::move(feed), settings, run_supervisor, options);
      set_outcome(report, false, progress);
    }
  } catch (const Error& error) {
    set_fault(progress.outcome, error);
    conclude();
    throw;
  }
  conclude();
  return report;
}

}  // namespace gpudibs::background
