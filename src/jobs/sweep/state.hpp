#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/sweep.hpp"
#include "jobs/journal.hpp"
#include "platform/deadline.hpp"

namespace gpudibs::jobs {

/// In a log, before each attempt but the first.
inline constexpr std::string_view rerun_notice = "\ngpudibs: running it again\n";

/// A sweep's folder, and the state of its jobs. That state comes from the journal alone, to which supervisors
/// append too. It keeps only a few bytes for each job.
class SweepState {
 public:
  /// Throws InputError if another sweep has the folder. The arguments must outlive it.
  SweepState(const JobList& jobs, const Sweep& settings);

  [[nodiscard]] const JobList& jobs() const { return jobs_; }
  [[nodiscard]] const Sweep& settings() const { return settings_; }
  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] const Journal& journal() const { return journal_; }
  [[nodiscard]] const platform::File& lock() const { return lock_; }

  /// The `start` or `submit` entries that have no end yet, by the job's index.
  [[nodiscard]] const std::map<std::size_t, JournalEntry>& open_entries() const { return open_; }

  /// Until this is called, a failure belongs to an earlier run, so the job simply runs again.
  void finish_resuming();

  /// The next job to start, if any. It stays next until it is recorded.
  std::optional<std::size_t> next();

  [[nodiscard]] JournalEntry entry_for(std::size_t index, Event event) const;
  void record(const JournalEntry& entry);

  /// Asked at the end of each attempt, before it counts. If it gives a reason, a
  /// failure is not the job's fault: the job runs again, and uses up no retry.
  using Review = std::function<std::optional<std::string>(std::size_t, const JournalEntry&)>;
  void set_review(Review review) { review_ = std::move(review); }

  /// Makes a job that has failed the next to start.
  void run_again(std::size_t index);
  void restore_retries(std::size_t index) { failures_.erase(index); }

  /// The largest of the jobs that are done.
  [[nodiscard]] std::optional<Bytes> peak_memory() const { return peak_memory_; }
  [[nodiscard]] std::size_t attempts_ended() const { return attempts_ended_; }

  /// Applies the entries that were appended since the last call.
  void read_new_entries();

  /// Opens a log to append. A local job keeps it locked too, which is all that the first release looks at.
  [[nodiscard]] platform::File open_log(const JournalEntry& entry) const;

  /// An orphan is a local job whose supervisor was killed, or belongs to an earlier run. `poll_orphans`
  /// records the event `if_lost` for one that ends and leaves no result.
  void watch_orphan(std::size_t index, Event if_lost);
  void poll_orphans();
  [[nodiscard]] std::size_t orphans() const { return orphans_.size(); }

  void notify(const std::string& line, bool notable) const;
  void show_progress(std::size_t running);
  [[nodiscard]] int stop_signal() const;

  /// From the whole journal. It also gives each attempt's end, with its job's number as it is now.
  SweepReport report(const std::function<void(JournalEntry)>& attempt) const;

 private:
  [[nodiscard]] std::optional<std::size_t> index_of(std::uint64_t key) const;
  void set_state(std::size_t index, JobState state);
  void apply(const JournalEntry& entry);
  void apply_end(std::size_t index, const JournalEntry& entry);

  const JobList& jobs_;
  const Sweep& settings_;
  std::string folder_;
  platform::File lock_;
  Journal journal_;
  std::uint64_t offset_ = 0;

  std::vector<std::uint64_t> keys_;
  std::vector<std::uint32_t> by_key_;
  std::vector<JobState> states_;
  std::array<std::size_t, 5> counts_{};
  std::map<std::size_t, JournalEntry> open_;
  std::map<std::size_t, Event> orphans_;
  std::map<std::size_t, int> failures_;
  std::size_t cursor_ = 0;
  std::deque<std::size_t> again_;
  std::deque<std::size_t> urgent_;
  Review review_;

  bool resuming_ = true;
  std::size_t skipped_ = 0;
  std::size_t attempts_ended_ = 0;
  std::optional<Bytes> peak_memory_;
  std::size_t timed_ = 0;
  Seconds total_time_{};
  platform::Instant next_progress_;
};

}  // namespace gpudibs::jobs
