#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "platform/deadline.hpp"
#include "sweep/caller.hpp"
#include "sweep/code.hpp"
#include "sweep/history.hpp"

namespace gpudibs::sweeps {

/// A sweep whose folder this process has locked, and whose list of jobs is stored in that folder.
struct OpenSweep {
  Folder folder;
  platform::File lock;
  JobList jobs;
  std::string list;  ///< the name under which `jobs` is stored
  std::string salt;
  std::string id{};  ///< the sweep's job id; empty if it is not listed among the user's jobs
  std::string
      frozen{};  ///< the frozen copy of the code that its jobs run; empty if they run the project's own
  Caller* caller = nullptr;  ///< only for a growing sweep, whose `jobs` are those that it began with

  [[nodiscard]] std::string id_of(std::size_t number) const {
    return id.empty() ? "" : id + '.' + std::to_string(number);
  }
};

/// Makes and locks the folder, stores the list, and notes the working folder. Throws Error.
OpenSweep open_sweep(const std::string& folder, const JobList& jobs, const std::string& directory,
                     Count gpus);

/// The state of a sweep's jobs, and which starts next. It keeps only a few bytes for each job.
class SweepState {
 public:
  /// Resumes from the folder's journal. `sweep` and `settings` must outlive this.
  SweepState(const OpenSweep& sweep, const Sweep& settings);

  [[nodiscard]] const OpenSweep& sweep() const { return sweep_; }
  [[nodiscard]] const JobList& jobs() const { return jobs_; }
  [[nodiscard]] const Folder& folder() const { return sweep_.folder; }
  [[nodiscard]] const Sweep& settings() const { return settings_; }

  /// Hands over, by job index, the state files of jobs that an earlier run of the sweep left running on this
  /// machine. Call it once.
  std::map<std::size_t, jobs::JobFile> take_inherited() { return std::move(inherited_); }
  /// The journal's `submit` entries for the jobs that were sent to Slurm and have not ended, by job index.
  [[nodiscard]] const std::map<std::size_t, JournalEntry>& slurm_tasks() const { return slurm_tasks_; }
  /// Decides which results of earlier runs are still valid, and tells the user. A job that fails before this
  /// call belongs to an earlier run, and runs again without using a retry.
  void finish_resuming();

  /// The next job to start, if any. It stays next until its start is noted.
  std::optional<std::size_t> next();
  /// The journal entry for a job that is about to start, with its name and a hash of its present source code.
  JournalEntry entry_for(std::size_t index, Event event);
  void note_start(std::size_t index, const JournalEntry& entry);
  /// Takes in the end of an attempt, which must already be in the journal, and decides whether to retry.
  /// With an `excuse`, which ends the message to the user, a job that failed runs again and uses up no retry.
  void note_end(std::size_t index, const JournalEntry& entry, std::string_view excuse = "");
  void append(const std::vector<JournalEntry>& entries) const { journal_.append(entries); }

  /// Reads the cancellations that `gpudibs cancel` has added to the journal.
  void read_cancellations();
  [[nodiscard]] bool is_cancelled(std::size_t index) const { return cancelled_.contains(keys_[index]); }

  /// Adds jobs to a growing sweep. Throws Error.
  void grow(std::size_t more);
  /// Keeps these jobs from starting. Throws Error.
  void cancel(const std::vector<std::size_t>& indices);
  /// In a growing sweep: the outcomes of the jobs that have ended for good since the last call, by index.
  std::map<std::size_t, Outcome> take_ends();

  /// Makes a job that has failed or was interrupted the next to start.
  void run_again(std::size_t index);
  /// Undoes `run_again` for the job that is next.
  void undo_run_again(std::size_t index);
  void restore_retries(std::size_t index) { failures_.erase(index); }

  /// The highest peak of GPU memory among the jobs that are done.
  [[nodiscard]] std::optional<Bytes> peak_memory() const { return peak_memory_; }
  /// The longest time that a job took. Nothing until two are done, since one says little of the others.
  [[nodiscard]] std::optional<Seconds> longest_time() const {
    return timed_ >= 2 ? std::optional(longest_time_) : std::nullopt;
  }
  [[nodiscard]] std::size_t attempts_ended() const { return attempts_ended_; }
  [[nodiscard]] std::size_t skipped() const { return skipped_; }

  void notify(const std::string& line, bool notable) const;
  void notify_start(std::size_t index, const std::string& gpus) const;
  void show_progress(std::size_t running);
  [[nodiscard]] int stop_signal() const;

 private:
  [[nodiscard]] std::size_t count(JobState state) const {
    return counts_.at(static_cast<std::size_t>(state));
  }
  void set_state(std::size_t index, JobState state);
  void skip_if_cancelled(std::size_t index);
  void count_as_done(const Outcome& outcome);
  void start_afresh(const std::vector<std::size_t>& indices, const History& history);

  const OpenSweep& sweep_;
  const Sweep& settings_;
  JobList jobs_;
  Journal journal_;
  std::uint64_t offset_ = 0;
  CodeReader code_;

  std::vector<std::uint64_t> keys_;
  std::vector<JobState> states_;
  std::array<std::size_t, 6> counts_{};
  std::map<std::size_t, std::string> names_;  // by index: the log names of unfinished jobs that ran before
  std::map<std::size_t, jobs::JobFile> inherited_;
  std::map<std::size_t, JournalEntry> slurm_tasks_;
  std::set<std::uint64_t> cancelled_;
  std::map<std::size_t, int> failures_;
  std::map<std::size_t, Outcome> ends_;
  std::size_t cursor_ = 0;
  std::deque<std::size_t> again_;
  std::deque<std::pair<std::size_t, JobState>> urgent_;  // from `run_again`, each with the state that it had
  bool resuming_ = true;
  std::size_t skipped_ = 0;
  std::size_t attempts_ended_ = 0;
  std::optional<Bytes> peak_memory_;

  std::size_t timed_ = 0;
  Seconds total_time_{};
  Seconds longest_time_{};
  platform::Instant next_progress_;
};

}  // namespace gpudibs::sweeps
