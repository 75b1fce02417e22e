#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "sweep/journal.hpp"

namespace gpudibs::sweeps {

/// The state of a sweep's folder, from replaying the entries of its journal.
struct History {
  struct Job {
    std::optional<JournalEntry>
        latest{};            ///< the last attempt; one that is done stays until the job starts afresh
    int generation = 0;      ///< how often the job has started afresh, as by --again
    bool cancelled = false;  ///< whether the job was cancelled in the folder's latest run
    int failures = 0;        ///< how often the job has failed in the folder's latest run
  };

  std::map<std::uint64_t, Job> jobs{};  ///< by each job's key, from `keys_of`
  /// The final entries of jobs that succeeded, and were later started afresh.
  std::vector<JournalEntry> replaced{};
  std::vector<Place> places{};           ///< the working folders that sweeps ran in, each as last seen
  std::optional<JournalEntry> opened{};  ///< the entry with which the folder's latest run began
  std::uint64_t offset = 0;              ///< how many bytes of the journal have been replayed

  /// Replays one journal entry. Returns false if it changes nothing, as when an attempt's end is written
  /// again because the process that first wrote it was killed.
  bool add(JournalEntry entry);
  /// Replays the journal's entries since the last call. `on_end` is told of each attempt that ended.
  void read(const Journal& journal, const std::function<void(const JournalEntry&)>& on_end = {});
  /// What is known of the job with this key, which is nothing if the journal does not mention it.
  [[nodiscard]] const Job& of(std::uint64_t key) const;
};

/// The journal entry that tells a sweep not to start one of its jobs.
JournalEntry cancellation(std::uint64_t key, const std::string& list, std::size_t number);
bool is_cancellation(const JournalEntry& entry);

/// Each job's key: a hash of its command and of `salt`, which stands for the working folder and GPU count. So
/// editing one line of a job file changes no other job's key.
std::vector<std::uint64_t> keys_of(const JobList& jobs, const std::string& salt);

/// The key of a job whose command no earlier job of the list has.
std::uint64_t key_of_command(const JobList& jobs, std::size_t index, const std::string& salt);

/// The Place for `directory` and `gpus`, with the salt that `history` has for it, or else a new salt.
Place find_place(const History& history, const Folder& folder, const std::string& directory, Count gpus);

/// The present path of the working folder that `place` recorded, which may have moved. Nothing if it has
/// gone.
std::optional<std::string> locate(const Place& place, const Folder& folder);

}  // namespace gpudibs::sweeps
