#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gpudibs/sweep.hpp"

// A report as columns: each job's parameters, and what it wrote to $GPUDIBS_RESULT.
namespace gpudibs::sweeps {

/// Throws InputError for a row that has none.
const JobList& list_of(const JobResult& job);

/// In the order in which they first appear, and no more than a table can bear.
std::vector<std::string> result_names(const SweepReport& report);

/// Empty if the job has no result of that name.
std::string result_text(const JobResult& job, const std::string& name);

struct Column {
  std::string heading;
  std::function<std::string(const JobResult&)> cell;
};

/// The job's number, the parameters and the results, under headings that differ from each other and from the
/// further ones of results.csv.
std::vector<Column> value_columns(const SweepReport& report);

/// The content of `results.csv`.
std::string results_csv(const SweepReport& report);

}  // namespace gpudibs::sweeps
