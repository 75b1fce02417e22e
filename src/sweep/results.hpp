#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gpudibs/sweep.hpp"

// A report as columns: each job's parameters, and what it wrote to $GPUDIBS_RESULT.
namespace gpudibs::sweeps {

/// The list of jobs that a report's row belongs to. Throws InputError if the row has none.
const JobList& list_of(const JobResult& job);

/// The names of the jobs' results in order of first appearance, up to `json::most_result_names`.
std::vector<std::string> result_names(const SweepReport& report);

/// The text of the value that has this name. Empty if there is none.
std::string text_named(const std::vector<ResultValue>& values, const std::string& name);

struct Column {
  std::string heading{};
  std::function<std::string(const JobResult&)> cell{};
};

/// Columns for the job's sweep if there are several, its number, parameters and results. A heading that would
/// repeat another, or one of the fixed headings of results.csv, gets a prefix.
std::vector<Column> value_columns(const SweepReport& report);

/// The content of `results.csv`.
std::string results_csv(const SweepReport& report);

}  // namespace gpudibs::sweeps
