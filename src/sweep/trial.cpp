#include "sweep/trial.hpp"

#include "platform/path.hpp"
#include "supervisor/loop.hpp"
#include "sweep/journal.hpp"
#include "sweep/report.hpp"

namespace gpudibs::sweeps {
namespace {

/// The launcher of one of a sweep's jobs, whose claim the sweep has already made.
class TrialLauncher final : public jobs::ChildLauncher {
 public:
  TrialLauncher(jobs::Assignment& trial, const Order& order, std::string log, claims::RecordFile& claim)
      : ChildLauncher(trial), order_(order), log_file_(std::move(log)), granted_(claim) {}

  void start() override { launch(&granted_, order_.variables, order_.gpus, log_file_); }

 private:
  const Order& order_;
  std::string log_file_;
  claims::RecordFile& granted_;
};

void store_result(const std::string& written, const std::string& kept) {
  if (!platform::exists(written)) return;
  std::error_code error = platform::make_directories(platform::parent_of(kept));
  if (!error && written != kept)
    std::filesystem::copy_file(written, kept, std::filesystem::copy_options::overwrite_existing, error);
  if (!error) error = platform::sync_file(kept);
  // A result that is not a regular file is ignored, so that the job's end still reaches the journal.
  if (error && std::filesystem::is_regular_file(written)) throw cannot_write(kept, error);
}

}  // namespace

JournalEntry entry_of(const StoredJob& trial) {
  JournalEntry entry = trial.spec.trial.value_or(JournalEntry());
  entry.outcome = trial.progress.outcome;
  if (entry.outcome.ending == Ending::lost)
    entry.outcome.ended = entry.outcome.started.value_or(trial.spec.submitted);
  return entry;
}

void settle(const Folder& folder, const jobs::JobFile& record, const StoredJob& trial) {
  const std::optional<std::string> path = record.file().path();
  if (!path) return;
  if (trial.spec.trial) {  // a power cut can leave the job's state file empty
    const JournalEntry entry = entry_of(trial);
    const std::string result = folder.result_path(entry.name);
    store_result(trial.spec.result, result);
    Journal(folder, Journal::Access::append).append({entry});
    if (trial.spec.result != result) platform::remove_file(trial.spec.result);
  }
  platform::remove_file(*path);
}

void supervise_trial(jobs::Assignment& trial, const Order& order, const Folder& folder,
                     claims::RecordFile& claim) {
  StoredJob& job = trial.job;
  TrialLauncher launcher(trial, order, folder.log_path(job.spec.trial.value_or(JournalEntry()).name), claim);
  supervisor::supervise(launcher, claims::system_clock(), {.grace = job.spec.terms.grace}, job.progress);
  try {
    settle(folder, trial.file, job);
  } catch (const Error&) {
    // The sweep's own process will call `settle` again, and report any error. Until then the outcome is only
    // in the job's state file, so sync that and the result to disk.
    static_cast<void>(platform::sync_file(job.spec.result));
    static_cast<void>(trial.file.file().sync());
  }
  // Unlock the job's state file before releasing its claim, so that the sweep sees the job's end before it is
  // offered the GPU again.
  trial.file.unlock();
  claim.withdraw();
  try {
    write_report_if_abandoned(folder);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the journal has the outcome
  }
}

}  // namespace gpudibs::sweeps
