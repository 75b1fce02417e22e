#pragma once

#include <string>

#include "sweep/history.hpp"
#include "sweep/timeline.hpp"

// The present state of the jobs in a sweep's folder. Reading it takes no lock, and changes nothing.
namespace gpudibs::sweeps {

/// Reports the jobs of the sweep's latest run, and the results of jobs that have since been dropped or run
/// afresh. Also fills `attempts` with the ended attempts of the latest run's jobs.
SweepReport read_report(const Folder& folder, std::vector<Attempt>* attempts = nullptr);

/// Adds to `history` the attempts that are only in jobs' state files (`records`), and not yet in the journal.
/// A running one gets a `start` entry. Open `records` before reading `history`, or an attempt that ends in
/// between is missed.
void add_records(History& history, const Folder& folder,
                 const std::map<std::uint64_t, jobs::JobFile>& records);

/// One job's row of a report, without `list`, `number` and `code`.
JobResult result_of(const History::Job& job, const Folder& folder);

/// One report with the jobs of all. Throws InputError if two are of the same folder.
SweepReport merge_reports(std::vector<SweepReport> reports);

/// Replaces results.csv and timeline.svg, and returns what they show. Throws Error.
SweepReport write_report(const Folder& folder);

/// Calls `write_report` unless a running sweep has locked the folder. It is for jobs that outlive their
/// sweep.
void write_report_if_abandoned(const Folder& folder);

/// The folder in the working directory whose journal changed last. Throws InputError if there is none.
std::string newest_sweep();

}  // namespace gpudibs::sweeps
