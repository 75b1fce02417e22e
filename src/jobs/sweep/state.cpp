#include "jobs/sweep/state.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "jobs/sweep/attempt_file.hpp"
#include "jobs/sweep/results.hpp"
#include "platform/lock.hpp"
#include "platform/path.hpp"

namespace gpudibs::jobs {
namespace {

using platform::File;

File lock_folder(const std::string& folder) {
  for (const char* part : {"/logs", "/results", "/running"}) {
    if (const std::error_code error = platform::make_directories(folder + part))
      throw cannot_write(folder, error);
  }
  File lock = File::open(folder + "/lock", File::Mode::append);
  if (!lock) throw cannot_write(folder, lock.error());
  // A process that a killed sweep had just started can hold the lock a moment longer.
  for (int tries = 0; tries < 50; ++tries) {
    const std::error_code error = platform::set_flock(lock, platform::Lock::exclusive);
    if (!error) return lock;
    if (!platform::is_lock_busy(error)) {
      throw Error(text::format("can't lock {}: {}", text::printable(folder), error.message()),
                  "Choose an --out on a file system with locks");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw InputError("another sweep is using " + text::printable(folder),
                   "Wait for it, or choose another --out");
}

std::vector<std::uint32_t> sorted_by(const std::vector<std::uint64_t>& keys) {
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, {}, [&](std::uint32_t index) { return std::pair(keys[index], index); });
  return order;
}

/// A job is known by its command, so editing the list disturbs no other. Repeats of a command are numbered.
std::vector<std::uint64_t> keys_of(const JobList& jobs) {
  std::vector<std::uint64_t> keys(jobs.size());
  for (std::size_t index = 0; index < keys.size(); ++index)
    keys[index] = text::hash(text::join(jobs.command(index), {"\0", 1}));
  std::optional<std::uint64_t> previous;
  std::size_t repeat = 0;
  for (const std::uint32_t index : sorted_by(keys)) {
    repeat = std::exchange(previous, keys[index]) == keys[index] ? repeat + 1 : 0;
    if (repeat > 0) keys[index] = text::hash(text::format("{:016x} {}", keys[index], repeat));
  }
  return keys;
}

JobState state_after(Event event) {
  constexpr std::array states{JobState::running, JobState::running, JobState::done, JobState::failed,
                              JobState::interrupted};
  return states.at(static_cast<std::size_t>(event));
}

std::string outcome(const JournalEntry& entry) {
  const std::string time = format_duration(entry.ended - entry.started);
  if (entry.event == Event::done) return "done in " + time;
  if (entry.event == Event::interrupted)
    return entry.text.empty() ? "interrupted" : "interrupted (" + entry.text + ")";
  return text::format("failed after {} ({})", time,
                      entry.text.empty() ? text::format("exit {}", entry.status.value_or(0)) : entry.text);
}

}  // namespace

SweepState::SweepState(const JobList& jobs, const Sweep& settings)
    : jobs_(jobs),
      settings_(settings),
      folder_(settings.out.value_or(jobs.default_folder())),
      lock_(lock_folder(folder_)),
      journal_(folder_ + "/journal"),
      keys_(keys_of(jobs)),
      by_key_(sorted_by(keys_)),
      states_(jobs.size(), JobState::waiting),
      counts_{jobs.size()} {
  read_new_entries();
  for (const auto& [index, entry] : open_) {
    if (entry.event == Event::start) watch_orphan(index, Event::interrupted);
  }
  poll_orphans();
}

void SweepState::finish_resuming() {
  if (!std::exchange(resuming_, false)) return;
  skipped_ = counts_.at(static_cast<std::size_t>(JobState::done));
  std::string line = text::format("{}, in {}", text::count_of(jobs_.size(), "job"), text::printable(folder_));
  if (skipped_ > 0) line += text::format("; {} already done", skipped_);
  if (!open_.empty()) line += text::format("; {} still going from an earlier run", open_.size());
  notify(line, true);
}

std::optional<std::size_t> SweepState::index_of(std::uint64_t key) const {
  const auto found =
      std::ranges::lower_bound(by_key_, key, {}, [&](std::uint32_t index) { return keys_[index]; });
  return found != by_key_.end() && keys_[*found] == key ? std::optional<std::size_t>(*found) : std::nullopt;
}

void SweepState::set_state(std::size_t index, JobState state) {
  --counts_.at(static_cast<std::size_t>(std::exchange(states_[index], state)));
  ++counts_.at(static_cast<std::size_t>(state));
}

void SweepState::apply(const JournalEntry& entry) {
  const std::optional<std::size_t> index = index_of(entry.key);
  if (!index || states_[*index] == JobState::done) return;
  if (entry.is_end()) {
    apply_end(*index, entry);
    return;
  }
  set_state(*index, JobState::running);
  open_[*index] = entry;
  if (!resuming_ && entry.event == Event::start)
    notify(text::format("job {} started on GPU {}: {}", *index + 1, entry.where, jobs_.name(*index)), false);
}

void SweepState::apply_end(std::size_t index, const JournalEntry& entry) {
  open_.erase(index);
  orphans_.erase(index);
  ++attempts_ended_;
  if (!resuming_) platform::remove_file(attempt_path(folder_, entry));
  if (entry.event == Event::done) {
    peak_memory_ = std::max(peak_memory_, entry.peak);
    ++timed_;
    total_time_ += entry.ended - entry.started;
  }
  const std::optional<std::string> excuse = review_ && !resuming_ ? review_(index, entry) : std::nullopt;
  const bool retry = entry.event == Event::failed && !resuming_ &&
                     (excuse || (settings_.retries > 0 && failures_[index]++ < settings_.retries));
  const bool again = entry.event != Event::done && (resuming_ || retry || entry.event == Event::interrupted);
  set_state(index, again ? JobState::waiting : state_after(entry.event));
  if (again && index < cursor_) again_.push_back(index);
  if (resuming_) return;
  notify(text::format("job {} {}{}: {}", index + 1, outcome(entry),
                      retry ? ", and will run again" + excuse.value_or("") : "", jobs_.name(index)),
         entry.event == Event::failed);
}

void SweepState::run_again(std::size_t index) {
  if (states_[index] == JobState::failed) set_state(index, JobState::waiting);
  urgent_.push_back(index);
}

std::optional<std::size_t> SweepState::next() {
  while (!urgent_.empty() && states_[urgent_.front()] != JobState::waiting) urgent_.pop_front();
  if (!urgent_.empty()) return urgent_.front();
  while (cursor_ < states_.size() && states_[cursor_] != JobState::waiting) ++cursor_;
  if (cursor_ < states_.size()) return cursor_;
  while (!again_.empty() && states_[again_.front()] != JobState::waiting) again_.pop_front();
  return again_.empty() ? std::nullopt : std::optional(again_.front());
}

JournalEntry SweepState::entry_for(std::size_t index, Event event) const {
  const Time now = std::chrono::system_clock::now();
  return {.event = event,
          .key = keys_[index],
          .number = index + 1,
          .started = now,
          .ended = now,
          .text = jobs_.label(index)};
}

void SweepState::record(const JournalEntry& entry) {
  journal_.append(entry);
  read_new_entries();
}

void SweepState::read_new_entries() {
  offset_ = journal_.read_from(offset_, [&](const JournalEntry& entry) { apply(entry); });
}

File SweepState::open_log(const JournalEntry& entry) const {
  static_cast<void>(platform::make_directories(folder_ + "/logs"));  // somebody may have cleared it away
  const std::string path = folder_ + "/logs/" + entry.log_name();
  File log = File::open(path, File::Mode::append);
  if (!log) throw cannot_write(path, log.error());
  return log;
}

void SweepState::watch_orphan(std::size_t index, Event if_lost) {
  orphans_.emplace(index, if_lost);
}

void SweepState::poll_orphans() {
  for (const auto& [index, if_lost] : std::map(orphans_)) {
    const File log = open_.contains(index) ? open_log(open_.at(index)) : File();
    const File attempt =
        log ? File::open(attempt_path(folder_, open_.at(index)), File::Mode::read_write) : File();
    const auto is_locked = [](const File& file) {
      return file && platform::set_flock(file, platform::Lock::exclusive);
    };
    if (is_locked(log) || is_locked(attempt)) continue;
    read_new_entries();  // its supervisor records the end before it unlocks them
    if (!open_.contains(index)) continue;
    JournalEntry lost = open_.at(index);
    lost.event = if_lost;
    lost.ended = lost.started;
    lost.text = "its result was lost with the process that watched it";
    record(saved_end(attempt, open_.at(index)).value_or(lost));
  }
}

void SweepState::notify(const std::string& line, bool notable) const {
  if (settings_.on_event) settings_.on_event(line, notable);
}

void SweepState::show_progress(std::size_t running) {
  if (!settings_.on_progress || platform::Clock::now() < next_progress_) return;
  next_progress_ = platform::after(platform::Deadline::tick_period);
  const auto count = [&](JobState state) { return counts_.at(static_cast<std::size_t>(state)); };
  SweepProgress progress{jobs_.size(), count(JobState::done), running, count(JobState::failed)};
  if (timed_ > 0 && running > 0) {
    const double left = static_cast<double>(count(JobState::waiting) + count(JobState::running)) -
                        (static_cast<double>(running) / 2);
    progress.time_left = total_time_ / timed_ * left / running;
  }
  settings_.on_progress(progress);
}

int SweepState::stop_signal() const {
  return settings_.stop_signal ? settings_.stop_signal() : 0;
}

SweepReport SweepState::report(const std::function<void(JournalEntry)>& attempt) const {
  SweepReport report{folder_, std::vector<JobResult>(jobs_.size()), skipped_, stop_signal() != 0};
  journal_.read_from(0, [&](JournalEntry entry) {
    const std::optional<std::size_t> index = index_of(entry.key);
    if (!index || report.jobs[*index].state == JobState::done) return;
    JobResult& result = report.jobs[*index] = {.state = state_after(entry.event), .log = entry.log_name()};
    if (!entry.is_end()) return;
    result = {result.state, entry.status, entry.ended - entry.started, entry.peak, entry.where,
              entry.text,   result.log};
    entry.number = *index + 1;
    attempt(std::move(entry));
  });
  read_results(report);
  return report;
}

}  // namespace gpudibs::jobs
