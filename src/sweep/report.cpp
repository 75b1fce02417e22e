#include "sweep/report.hpp"

#include <algorithm>
#include <set>

#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "jobs/result_file.hpp"
#include "model/job_table.hpp"
#include "platform/lock.hpp"
#include "platform/path.hpp"
#include "sweep/code.hpp"
#include "sweep/results.hpp"
#include "sweep/trial.hpp"
#include "sweep/version1.hpp"

namespace gpudibs::sweeps {
namespace {

/// Makes the rows of a report, reading each stored list and the project's code only once.
class RowMaker {
 public:
  RowMaker(const Folder& folder, const History& history) : folder_(folder) {
    if (!history.opened || !history.opened->place) return;
    if (const std::optional<std::string> directory = locate(*history.opened->place, folder))
      code_.emplace(*directory, folder.path(), list(history.opened->list).table().source);
  }

  const JobList& list(const std::string& name) {
    if (!lists_.contains(name)) lists_.emplace(name, folder_.load_list(name));
    return lists_.at(name);
  }

  JobResult row(const History::Job& job, const JobList& jobs, std::size_t number) {
    JobResult result = result_of(job, folder_);
    result.list = jobs;
    result.number = number;
    if (job.latest && job.latest->event == Event::end && job.latest->outcome.started)
      result.code = code_ ? code_->judge(job.latest->code) : CodeState::unknown;
    return result;
  }

  /// A report's row for a past attempt, with the job list and job number that applied when it ran.
  JobResult row_as_it_ran(const JournalEntry& entry) {
    return row({.latest = entry}, entry.list.empty() ? list_from_label(entry.label) : list(entry.list),
               entry.number);
  }

 private:
  const Folder& folder_;
  std::map<std::string, JobList> lists_;
  std::optional<CodeReader> code_;
};

/// The jobs' keys in order of job number, for a journal of version 1, which stores no list of jobs. If
/// several jobs had the same number, the one that started last counts.
std::vector<std::uint64_t> keys_by_number(const History& history) {
  std::map<std::size_t, const JournalEntry*> last;
  for (const auto& [key, job] : history.jobs) {
    if (!job.latest) continue;
    const JournalEntry*& other = last[job.latest->number];
    if (other == nullptr || other->outcome.started < job.latest->outcome.started) other = &*job.latest;
  }
  return transformed(last, [](const auto& numbered) { return numbered.second->key; });
}

}  // namespace

void add_records(History& history, const Folder& folder,
                 const std::map<std::uint64_t, jobs::JobFile>& records) {
  for (JournalEntry& end : ends_of_version_1_jobs(folder, history)) history.add(std::move(end));
  for (const auto& [key, record] : records) {
    const StoredJob trial = record.read();
    JournalEntry entry = entry_of(trial);
    if (!has_ended(trial.state())) entry.event = Event::start;
    if (trial.spec.trial) history.add(std::move(entry));
  }
}

JobResult result_of(const History::Job& job, const Folder& folder) {
  if (!job.latest) return {.state = job.cancelled ? JobState::cancelled : JobState::waiting};
  const JournalEntry& entry = *job.latest;
  const Outcome& outcome = entry.outcome;
  JobResult result{.state = JobState::running,
                   .peak_memory = outcome.peak,
                   .gpus = outcome.gpus,
                   .log = entry.name + ".log",
                   .commit = entry.code.commit,
                   .dir = platform::exists(folder.own_folder(entry.name)) ? entry.name : ""};
  if (entry.event != Event::end) return result;
  result.state = job.cancelled && !entry.is_done() ? JobState::cancelled : state_of(outcome);
  result.exit_status = outcome.status;
  result.duration = outcome.duration();
  result.note = note_of(outcome);
  result.cause = result.state == JobState::failed ? cause_of(outcome) : std::nullopt;
  result.results = jobs::read_result_file(folder.result_path(entry.name), result.note);
  return result;
}

SweepReport read_report(const Folder& folder, std::vector<Attempt>* attempts) {
  const std::map<std::uint64_t, jobs::JobFile> records = folder.records();
  const Journal journal(folder, Journal::Access::read);
  History history;
  std::vector<std::pair<std::uint64_t, Outcome>> ends;
  history.read(journal, [&](const JournalEntry& end) {
    if (attempts != nullptr) ends.emplace_back(end.key, end.outcome);
  });
  add_records(history, folder, records);

  SweepReport report{.folder = folder.name()};
  RowMaker maker(folder, history);
  const JobList* list = history.opened ? &maker.list(history.opened->list) : nullptr;
  const std::vector<std::uint64_t> keys =
      list != nullptr ? keys_of(*list, history.opened.value_or(JournalEntry()).place.value_or(Place()).salt)
                      : keys_by_number(history);
  std::map<std::uint64_t, std::size_t> numbers;  // job numbers by key, for the jobs that are in the journal
  report.jobs.reserve(keys.size());
  for (const std::uint64_t key : keys) {
    const std::size_t number = report.jobs.size() + 1;
    if (history.jobs.contains(key)) numbers[key] = number;
    const History::Job& job = history.of(key);
    report.jobs.push_back(list != nullptr ? maker.row(job, *list, number)
                                          : maker.row_as_it_ran(job.latest.value_or(JournalEntry())));
  }

  for (const auto& [key, job] : history.jobs) {
    if (job.latest && job.latest->is_done() && !numbers.contains(key))
      history.replaced.push_back(*job.latest);
  }
  std::ranges::sort(history.replaced, {}, [](const JournalEntry& entry) { return entry.outcome.started; });
  for (const JournalEntry& entry : history.replaced) report.earlier.push_back(maker.row_as_it_ran(entry));
  for (auto& [key, outcome] : ends) {
    if (attempts != nullptr && numbers.contains(key))
      attempts->emplace_back(numbers[key], std::move(outcome));
  }
  return report;
}

SweepReport merge_reports(std::vector<SweepReport> reports) {
  SweepReport all{.folder = text::join(transformed(reports, &SweepReport::folder), ", ")};
  std::set<std::string> seen;
  for (SweepReport& report : reports) {
    if (!seen.insert(platform::resolved_path(report.folder)).second)
      throw InputError(text::printable(report.folder) + " is named twice");
    all.stopped = all.stopped || report.stopped;
    for (const auto jobs : {&SweepReport::jobs, &SweepReport::earlier}) {
      for (JobResult& job : report.*jobs) (all.*jobs).emplace_back(std::move(job)).sweep = report.folder;
    }
  }
  return all;
}

SweepReport write_report(const Folder& folder) {
  std::vector<Attempt> attempts;
  SweepReport report = read_report(folder, &attempts);
  const auto write = [&](const std::string& path, const std::string& content) {
    if (const std::error_code error = platform::replace_file(path, content)) throw cannot_write(path, error);
  };
  write(folder.name() + "/results.csv", results_csv(report));
  write(folder.name() + "/timeline.svg", draw_timeline(attempts, list_of(report.jobs.at(0))));
  return report;
}

void write_report_if_abandoned(const Folder& folder) {
  const Journal journal(folder, Journal::Access::read);
  for (std::uint64_t seen = 0; seen != journal.size() && !folder.is_locked();) {
    // One process writes the report at a time. Any other can give up, since the one that has the lock writes
    // again if the journal has grown.
    const auto turn = platform::File::open(folder.path("/journal"), platform::File::Mode::append);
    if (platform::set_flock(turn, platform::Lock::exclusive)) return;
    seen = journal.size();
    write_report(folder);
  }
}

std::string newest_sweep() {
  std::vector<std::pair<Time, std::string>> found;
  for (const std::string& folder : platform::entries_of(".")) {
    const std::optional<platform::FileInfo> journal = platform::file_info(folder + "/journal");
    if (journal && platform::exists(folder + "/logs"))
      found.emplace_back(journal->modified, platform::base_name(folder));
  }
  if (found.empty()) throw InputError("no sweep here has results yet", "Name its folder");
  return std::ranges::max(found).second;
}

}  // namespace gpudibs::sweeps
