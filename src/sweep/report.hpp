#pragma once

#include <string>

#include "sweep/history.hpp"
#include "sweep/timeline.hpp"

// The present state of the jobs in a sweep's folder. Reading it takes no lock, and changes nothing.
namespace gpudibs::sweeps {

/// The jobs of the folder's latest run, and earlier results. Also fills `attempts` with those jobs' attempts.
SweepReport read_report(const Folder& folder, std::vector<Attempt>* attempts = nullptr);

/// Adds the attempts that are not in the journal yet; a running one gets an entry of the event `start`. Open
/// `records` before reading `history`, or an attempt that ends in between is missed.
void add_records(History& history, const Folder& folder,
                 const std::map<std::uint64_t, jobs::JobFile>& records);

/// One job's row of a report, without `list`, `number` and `code`.
JobResult result_of(const History::Job& job, const Folder& folder);

/// Replaces results.csv and timeline.svg, and returns what they show. Throws Error.
SweepReport write_report(const Folder& folder);

/// Calls `write_report` if no sweep has the folder, as when a job outlives a sweep that was killed.
void write_report_if_abandoned(const Folder& folder);

/// The folder in the working directory whose journal changed last. Throws InputError if there is none.
std::string newest_sweep();

}  // namespace gpudibs::sweeps
