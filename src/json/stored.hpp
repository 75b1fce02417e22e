#pragma once

#include <string>
#include <string_view>

#include "model/job.hpp"
#include "model/job_table.hpp"

// Jobs and sweeps as they are stored. docs/formats.md has the formats.
namespace gpudibs::json {

/// A Progress, JobSpec, JournalEntry or Order as one line of JSON, with no newline.
template <class Value>
std::string to_line(const Value& value);

/// Parses what `to_line` wrote. Throws InputError if the line is damaged.
template <class Value>
Value from_line(std::string_view line);

/// A job's record, of this version or an earlier one. Throws InputError.
StoredJob read_job(std::string_view progress, std::string_view spec);

/// A sweep's list of jobs as it is stored: a line of JSON, followed by a job file's commands, if any.
std::string write_list(const JobTable& table);

/// Parses what `write_list` wrote. Throws InputError if it is damaged, or of a newer version.
JobTable read_list(std::string_view content);

}  // namespace gpudibs::json
