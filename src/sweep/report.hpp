#pragma once

#include <optional>
#include <string>

#include "sweep/history.hpp"

// A folder's jobs as they stand. Reading it takes no lock, and changes nothing.
namespace gpudibs::sweeps {

/// The folder's last sweep, and its earlier results. `on_end` is told of each attempt at one of that sweep's
/// jobs, with the job's number as it is now.
SweepReport read_report(const Folder& folder, const std::function<void(const JournalEntry&)>& on_end = {});

/// Adds what the journal does not have yet to a history that was read after `records` were opened. A job
/// that is still running gets an entry of the event `start`.
void add_records(History& history, const Folder& folder,
                 const std::map<std::uint64_t, jobs::JobFile>& records);

/// One job, without its list and its code.
JobResult result_of(const History::Job& job, const Folder& folder);

/// Replaces results.csv and timeline.svg, and returns what they show. Throws Error.
SweepReport write_report(const Folder& folder);

/// Calls `write_report` if no sweep has the folder, as when a job outlives a sweep that was killed.
void write_report_if_abandoned(const Folder& folder);

/// The folder in the working directory whose journal changed last. Throws InputError if there is none.
std::string newest_sweep();

}  // namespace gpudibs::sweeps
