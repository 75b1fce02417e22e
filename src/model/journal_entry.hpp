#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/outcome.hpp"

// The entries of a sweep's journal, the file that logs what became of each job. See docs/formats.md.
namespace gpudibs {

/// Identifies the source files that a job ran with, as they were when it started.
struct Code {
  /// A hash of the source files that git tracks and of the files in `named`. Empty if unknown.
  std::string hash{};
  std::vector<std::string> named{};  ///< the source and configuration files that the job's command names
  std::string commit{};

  bool operator==(const Code&) const = default;
};

/// The working folder and GPU count with which a sweep's jobs are run. The same command with another folder
/// or count is treated as a different job.
struct Place {
  /// Random text that is hashed into the keys of the jobs run here, so that they differ from the same
  /// commands run in another Place. Empty for the first Place in which a sweep is run.
  std::string salt{};
  std::string directory{};  ///< the working folder's absolute path
  /// The path from the sweep's folder to the working folder, to recognise it if both are moved together.
  std::string relative{};
  std::string identity{};  ///< the working folder's device and inode, to recognise it after a rename
  std::string gpus{};      ///< the least and most GPUs for each job, such as `1-1`

  bool operator==(const Place&) const = default;
};

enum class Event : std::uint8_t {
  open,    ///< a run of the sweep begins; the entry's `list` and `place` say which jobs, and where
  start,   ///< a job starts on this machine. Only journals in format version 1 store this
  submit,  ///< a job is sent to Slurm
  end,
  again,  ///< an ended job is to be rerun from scratch, with a new log and folder
};

template <>
inline constexpr Names<Event, 5> names_of<Event>{"event", {"open", "start", "submit", "end", "again"}};

struct JournalEntry {
  Event event = Event::end;
  std::uint64_t key = 0;  ///< identifies the job: a hash of its command and of its Place's salt
  /// The name under which the job's list is stored in the sweep's folder. Empty in journal format version 1.
  std::string list{};
  std::size_t number = 0;  ///< the job's position in the stored list, from 1
  std::string name{};      ///< the base name of the job's log, result file and own folder
  Code code{};
  Outcome outcome{};
  std::string task{};   ///< the job's Slurm task, as `ARRAY/INDEX`; empty for a local job
  std::string label{};  ///< the job's parameters or command line, as text; only format version 1 set this
  std::optional<Place> place{};

  [[nodiscard]] bool is_done() const { return event == Event::end && state_of(outcome) == JobState::done; }

  bool operator==(const JournalEntry&) const = default;
};

}  // namespace gpudibs
