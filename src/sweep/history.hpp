#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "sweep/journal.hpp"

namespace gpudibs::sweeps {

/// What a journal's entries add up to.
struct History {
  struct Job {
    std::optional<JournalEntry>
        latest{};            ///< its last attempt since it started afresh. One that is done stays
    int generation = 0;      ///< how often it has started afresh
    bool cancelled = false;  ///< in the last sweep that was opened
    int failures = 0;        ///< in that sweep too
  };

  std::map<std::uint64_t, Job> jobs{};   ///< by key
  std::vector<JournalEntry> replaced{};  ///< jobs that were done, and then started afresh
  std::vector<Place> places{};           ///< each as it was last seen
  std::optional<JournalEntry> opened{};  ///< the last `open`
  std::uint64_t offset = 0;              ///< in the journal, up to which this goes

  /// Returns false if the entry changes nothing. An end can be written twice, if its writer is killed.
  bool add(JournalEntry entry);
  /// Adds what the journal has gained. `on_end` is told of each attempt that ended.
  void read(const Journal& journal, const std::function<void(const JournalEntry&)>& on_end = {});
  /// Null if the job has no attempt.
  [[nodiscard]] const JournalEntry* latest(std::uint64_t key) const;
};

/// The entry by which anybody asks that a job which has not started never does.
JournalEntry cancellation(std::uint64_t key, const std::string& list, std::size_t number);
bool is_cancellation(const JournalEntry& entry);

/// Each job's key in this place. A job is known by its command, so editing the list disturbs no other.
std::vector<std::uint64_t> keys_of(const JobList& jobs, const std::string& salt);

/// The working folder and this number of GPUs, with the salt that they have in this history or a new one.
Place find_place(const History& history, const Folder& folder, const std::string& directory, Count gpus);

/// Where that working folder is now. Nothing if it has gone.
std::optional<std::string> locate(const Place& place, const Folder& folder);

}  // namespace gpudibs::sweeps
