#include "sweep/state.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "model/job_table.hpp"
#include "platform/path.hpp"
#include "sweep/trial.hpp"
#include "sweep/version1.hpp"

namespace gpudibs::sweeps {
namespace {

std::string describe_end(const Outcome& outcome) {
  const JobState state = state_of(outcome);
  const std::string time = format_duration(outcome.duration());
  if (state == JobState::done) return "done in " + time;
  if (state != JobState::failed)
    return text::format("{}{}", to_string(state), outcome.detail.empty() ? "" : " (" + outcome.detail + ")");
  const std::optional<Cause> cause = cause_of(outcome);
  return text::format("failed after {} ({})", time,
                      cause ? cause->line : text::format("exit {}", outcome.status.value_or(0)));
}

/// Moves the outcomes of ended jobs from their state files to the journal. Returns the other jobs' files.
std::map<std::uint64_t, jobs::JobFile> settle_ended(const Folder& folder) {
  std::map<std::uint64_t, jobs::JobFile> records = folder.records();
  std::erase_if(records, [&](const auto& item) {
    const jobs::JobFile& record = item.second;
    if (record.is_locked()) return false;
    const StoredJob trial = record.read();
    if (has_ended(trial.state())) settle(folder, record, trial);
    return has_ended(trial.state());
  });
  return records;
}

}  // namespace

OpenSweep open_sweep(const std::string& folder_name, const JobList& jobs, const std::string& directory,
                     Count gpus) {
  Folder folder = Folder::create(folder_name);
  platform::File lock = folder.lock();
  Journal journal(folder, Journal::Access::append);
  History history;
  history.read(journal);
  upgrade_folder(folder, journal, history);
  settle_ended(folder);
  const std::string list = folder.store_list(jobs);
  const Place place = find_place(history, folder, directory, gpus);
  journal.append({{.event = Event::open,
                   .list = list,
                   .outcome = {.started = std::chrono::system_clock::now()},
                   .place = place}});
  static_cast<void>(folder.directory().sync());
  return {std::move(folder), std::move(lock), jobs, list, place.salt};
}

SweepState::SweepState(const OpenSweep& sweep, const Sweep& settings)
    : sweep_(sweep),
      settings_(settings),
      jobs_(sweep.jobs),
      journal_(sweep.folder, Journal::Access::append),
      code_(platform::resolved_path("."), sweep.folder.path(), sweep.jobs.table().source, sweep.frozen),
      keys_(keys_of(sweep.jobs, sweep.salt)),
      states_(keys_.size(), JobState::waiting),
      counts_{keys_.size()} {
  // Open the jobs' state files before reading the journal, or a job that ends in between is found in neither.
  std::map<std::uint64_t, jobs::JobFile> records = settle_ended(sweep.folder);
  History history;
  history.read(journal_);
  offset_ = history.offset;
  for (std::size_t index = 0; index < keys_.size(); ++index) {
    const History::Job& job = history.of(keys_[index]);
    const auto record = records.find(keys_[index]);
    if (job.latest && job.latest->is_done()) {
      set_state(index, JobState::done);
      count_as_done(job.latest->outcome);
      continue;
    }
    if (job.latest || job.generation > 0)
      names_[index] = job.latest ? job.latest->name : job_name(index + 1, keys_[index], job.generation);
    if (job.cancelled) cancelled_.insert(keys_[index]);
    if (record != records.end()) {
      inherited_.emplace(index, std::move(record->second));
      set_state(index, JobState::running);
    } else if (job.latest && job.latest->event == Event::submit) {
      note_start(index, *job.latest);
    }
  }
}

void SweepState::start_afresh(const std::vector<std::size_t>& indices, const History& history) {
  std::vector<JournalEntry> entries;
  for (const std::size_t index : indices) {
    entries.push_back({.event = Event::again, .key = keys_[index]});
    names_[index] = job_name(index + 1, keys_[index], history.of(keys_[index]).generation + 1);
    set_state(index, JobState::waiting);
  }
  journal_.append(entries);
  peak_memory_.reset();  // changed code may need a different amount of memory
}

void SweepState::finish_resuming() {
  if (!std::exchange(resuming_, false)) return;
  History history;
  history.read(journal_);
  std::vector<std::size_t> outdated;
  std::size_t unknown = 0;
  for (std::size_t index = 0; index < keys_.size(); ++index) {
    const std::optional<JournalEntry>& latest = history.of(keys_[index]).latest;
    if (!latest || states_[index] == JobState::running) continue;
    const CodeState code = states_[index] == JobState::done ? code_.judge(latest->code) : CodeState::current;
    if (settings_.again || code == CodeState::other) outdated.push_back(index);
    if (code == CodeState::unknown) ++unknown;
  }
  const bool afresh = !outdated.empty() && (settings_.again || count(JobState::done) == keys_.size());
  if (afresh) start_afresh(outdated, history);

  skipped_ = count(JobState::done);
  std::string line =
      text::format("{}, in {}", text::count_of(keys_.size(), "job"), text::printable(folder().name()));
  if (afresh)
    line += text::format("; {}{} run again, and the earlier results are kept",
                         settings_.again ? "" : "the code has changed, so ", outdated.size());
  if (skipped_ > 0) line += text::format("; {} already done", skipped_);
  if (!afresh && !outdated.empty())
    line += text::format(", {} of them with other code (--again runs them all)", outdated.size());
  if (!settings_.again && unknown > 0) line += text::format(", {} with code that is not known", unknown);
  if (count(JobState::running) > 0)
    line += text::format("; {} still going from an earlier run", count(JobState::running));
  notify(line, true);
}

void SweepState::set_state(std::size_t index, JobState state) {
  --counts_.at(static_cast<std::size_t>(std::exchange(states_[index], state)));
  ++counts_.at(static_cast<std::size_t>(state));
}

void SweepState::count_as_done(const Outcome& outcome) {
  peak_memory_ = std::max(peak_memory_, outcome.peak);
  ++timed_;
  total_time_ += outcome.duration();
  longest_time_ = std::max(longest_time_, outcome.duration());
}

JournalEntry SweepState::entry_for(std::size_t index, Event event) {
  const auto name = names_.find(index);
  return {.event = event,
          .key = keys_[index],
          .list = sweep_.list,
          .number = index + 1,
          .name = name == names_.end() ? job_name(index + 1, keys_[index]) : name->second,
          .code = sweep_.caller != nullptr ? Code() : code_.code_of(jobs().command(index))};
}

void SweepState::note_start(std::size_t index, const JournalEntry& entry) {
  set_state(index, JobState::running);
  if (entry.event == Event::submit) slurm_tasks_[index] = entry;
}

void SweepState::note_end(std::size_t index, const JournalEntry& entry, std::string_view excuse) {
  const JobState state = state_of(entry.outcome);
  slurm_tasks_.erase(index);
  ++attempts_ended_;
  if (state == JobState::done) count_as_done(entry.outcome);
  if (state == JobState::done) names_.erase(index);
  const bool retry = state == JobState::failed && !resuming_ &&
                     (!excuse.empty() || (settings_.retries > 0 && failures_[index]++ < settings_.retries));
  // A job that was stopped from outside does not run again, or it would restart during a shutdown.
  const bool again =
      state != JobState::done && (resuming_ || retry || entry.outcome.ending == Ending::gave_way);
  set_state(index, again ? JobState::waiting : state);
  if (sweep_.caller != nullptr) ends_[index] = entry.outcome;
  if (again && index < cursor_) again_.push_back(index);
  if (resuming_) return;
  notify(text::format("job {} {}{}: {}", index + 1, describe_end(entry.outcome),
                      retry ? text::format(", and will run again{}", excuse) : "", jobs().name(index)),
         state == JobState::failed);
}

void SweepState::read_cancellations() {
  if (journal_.size() == offset_) return;
  offset_ = journal_.read_from(offset_, [&](const JournalEntry& entry) {
    if (!is_cancellation(entry) || entry.number - 1 >= keys_.size() || keys_[entry.number - 1] != entry.key)
      return;
    cancelled_.insert(entry.key);
    ++attempts_ended_;
    skip_if_cancelled(entry.number - 1);
  });
}

void SweepState::skip_if_cancelled(std::size_t index) {
  if (states_[index] != JobState::waiting || !is_cancelled(index)) return;
  set_state(index, JobState::cancelled);
  if (sweep_.caller != nullptr) ends_[index] = {.ending = Ending::cancelled};
}

void SweepState::grow(std::size_t more) {
  JobTable table = jobs_.table();
  table.size += more;
  jobs_ = JobList(std::move(table));
  while (keys_.size() < jobs_.size()) keys_.push_back(key_of_command(jobs_, keys_.size(), sweep_.salt));
  states_.resize(keys_.size(), JobState::waiting);
  counts_.at(static_cast<std::size_t>(JobState::waiting)) += more;
  folder().replace_list(sweep_.list, jobs_);
}

void SweepState::cancel(const std::vector<std::size_t>& indices) {
  journal_.append(transformed(
      indices, [&](std::size_t index) { return cancellation(keys_.at(index), sweep_.list, index + 1); }));
  read_cancellations();
}

std::map<std::size_t, Outcome> SweepState::take_ends() {
  std::erase_if(ends_, [&](const auto& end) { return !has_ended(states_[end.first]); });
  return std::exchange(ends_, {});
}

void SweepState::run_again(std::size_t index) {
  urgent_.emplace_back(index, states_[index]);
  if (states_[index] == JobState::failed || states_[index] == JobState::interrupted)
    set_state(index, JobState::waiting);
}

void SweepState::undo_run_again(std::size_t index) {
  if (urgent_.empty() || urgent_.front().first != index) return;
  if (has_ended(urgent_.front().second)) set_state(index, urgent_.front().second);
  urgent_.pop_front();
}

std::optional<std::size_t> SweepState::next() {
  const auto is_due = [&](std::size_t index) {
    skip_if_cancelled(index);
    return states_[index] == JobState::waiting;
  };
  while (!urgent_.empty() && !is_due(urgent_.front().first)) urgent_.pop_front();
  if (!urgent_.empty()) return urgent_.front().first;
  while (cursor_ < states_.size() && !is_due(cursor_)) ++cursor_;
  if (cursor_ < states_.size()) return cursor_;
  while (!again_.empty() && !is_due(again_.front())) again_.pop_front();
  return again_.empty() ? std::nullopt : std::optional(again_.front());
}

void SweepState::notify(const std::string& line, bool notable) const {
  if (settings_.on_event) settings_.on_event(line, notable);
}

void SweepState::notify_start(std::size_t index, const std::string& gpus) const {
  if (sweep_.caller != nullptr) sweep_.caller->tell({index + 1, JobState::running});
  notify(text::format("job {} started on GPU {}: {}", index + 1, gpus, jobs().name(index)), false);
}

void SweepState::show_progress(std::size_t running) {
  if (!settings_.on_progress || platform::SteadyClock::now() < next_progress_) return;
  next_progress_ = platform::after(platform::Deadline::tick_period);
  SweepProgress now{keys_.size(), count(JobState::done), running, count(JobState::failed)};
  if (timed_ > 0 && running > 0) {
    const double left = static_cast<double>(count(JobState::waiting) + count(JobState::running)) -
                        (static_cast<double>(running) / 2);
    now.time_left = total_time_ / timed_ * left / running;
  }
  settings_.on_progress(now);
}

int SweepState::stop_signal() const {
  return settings_.stop_signal ? settings_.stop_signal() : 0;
}

}  // namespace gpudibs::sweeps
