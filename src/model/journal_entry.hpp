#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/outcome.hpp"

// What a sweep's journal holds. docs/formats.md has the format.
namespace gpudibs {

/// Identifies the source files that a job ran with, as they were when it started.
struct Code {
  std::string hash{};                ///< of the files that git tracks and those in `named`; empty if unknown
  std::vector<std::string> named{};  ///< the source and configuration files that the job's command names
  std::string commit{};

  bool operator==(const Code&) const = default;
};

/// Where a list of jobs is run, and on how many GPUs each. The same command in another place is another job.
struct Place {
  std::string salt{};       ///< hashed into the keys of the jobs run here; empty for a sweep's first place
  std::string directory{};  ///< the working folder's absolute path
  std::string relative{};   ///< the working folder's path from the sweep's folder, in case both are moved
  std::string identity{};   ///< the working folder's device and inode, in case it alone is renamed
  std::string gpus{};       ///< the least and most GPUs for each job, such as `1-1`

  bool operator==(const Place&) const = default;
};

enum class Event : std::uint8_t {
  open,    ///< a sweep of `list` begins in `place`
  start,   ///< a job starts on this machine. Only journals of version 1 store this
  submit,  ///< a job is sent to Slurm
  end,
  again,  ///< a job that has ended is to start afresh, under a new name
};

template <>
inline constexpr Names<Event, 5> names_of<Event>{"event", {"open", "start", "submit", "end", "again"}};

struct JournalEntry {
  Event event = Event::end;
  std::uint64_t key = 0;   ///< identifies the job, by its command and its place
  std::string list{};      ///< the name of the stored list; empty in version 1
  std::size_t number = 0;  ///< the job's position in the stored list, from 1
  std::string name{};      ///< the base name of the job's log, result file and own folder
  Code code{};
  Outcome outcome{};
  std::string task{};   ///< the job's Slurm task, as `ARRAY/INDEX`; empty for a local job
  std::string label{};  ///< the job's parameters or line, from a journal of version 1
  std::optional<Place> place{};

  [[nodiscard]] bool is_done() const { return event == Event::end && state_of(outcome) == JobState::done; }

  bool operator==(const JournalEntry&) const = default;
};

}  // namespace gpudibs
