#pragma once

#include <string>
#include <vector>

#include "gpudibs/sweep.hpp"

// What jobs write to $GPUDIBS_RESULT, and the table that is made of it.
namespace gpudibs::jobs {

/// For the job that has the log of this name.
std::string result_path(const std::string& folder, const std::string& log);

/// Reads the result of each job that has ended. One that can't be read gives the job a note.
void read_results(SweepReport& report);

/// In the order in which they first appear, and no more than a table can bear.
std::vector<std::string> result_names(const SweepReport& report);

/// Null if the job has none of that name.
const ResultValue* find_result(const JobResult& job, const std::string& name);

/// The content of `results.csv`.
std::string results_csv(const SweepReport& report, const JobList& jobs);

}  // namespace gpudibs::jobs
