#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/outcome.hpp"

// What a sweep's journal holds. docs/formats.md has the format.
namespace gpudibs {

/// The state of a job's code when it started.
struct Code {
  std::string hash{};                ///< of the tracked files and the named ones; empty if unknown
  std::vector<std::string> named{};  ///< the files that its command names
  std::string commit{};

  bool operator==(const Code&) const = default;
};

/// Where a list of jobs is run, and on how many GPUs each. The same command in another place is another job.
struct Place {
  std::string salt{};       ///< goes into its jobs' keys. A folder's first place has none
  std::string directory{};  ///< the working folder's absolute path
  std::string relative{};   ///< its path from the sweep's folder, which holds when both are moved
  std::string identity{};   ///< its device and inode, which hold when it alone is renamed
  std::string gpus{};       ///< how many, such as `1-1`

  bool operator==(const Place&) const = default;
};

enum class Event : std::uint8_t {
  open,    ///< a sweep of `list` begins in `place`
  start,   ///< a job starts here. Only version 1 wrote it down
  submit,  ///< a job is sent to Slurm
  end,
  again,  ///< a job that has ended is to start afresh, under a new name
};

inline constexpr Names<Event, 5> event_names{"event", {"open", "start", "submit", "end", "again"}};

struct JournalEntry {
  Event event = Event::end;
  std::uint64_t key = 0;   ///< identifies the job, by its command and its place
  std::string list{};      ///< the name of the stored list; empty in version 1
  std::size_t number = 0;  ///< the job's position in that list, from 1
  std::string name{};      ///< of its log, its result and its folder
  Code code{};
  Outcome outcome{};
  std::string task{};   ///< on Slurm, `ARRAY/INDEX`
  std::string label{};  ///< all that version 1 kept of the command
  std::optional<Place> place{};

  [[nodiscard]] bool is_done() const { return event == Event::end && state_of(outcome) == JobState::done; }

  bool operator==(const JournalEntry&) const = default;
};

}  // namespace gpudibs
