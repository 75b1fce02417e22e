#pragma once

#include <string>
#include <string_view>

#include "model/job.hpp"
#include "model/job_table.hpp"

// Jobs and sweeps as they are stored. docs/formats.md has the formats.
namespace gpudibs::json {

/// One line, without its end. It is there for Progress, JobSpec, JournalEntry and Order.
template <class Value>
std::string to_line(const Value& value);

/// Throws InputError.
template <class Value>
Value from_line(std::string_view line);

/// A job's record, of this version or an earlier one. Throws InputError.
StoredJob read_job(std::string_view progress, std::string_view spec);

/// A line of JSON, and then any lines for the shell as they are.
std::string write_list(const JobTable& table);

/// Throws InputError.
JobTable read_list(std::string_view content);

}  // namespace gpudibs::json
