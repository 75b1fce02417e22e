#pragma once

#include <string>
#include <string_view>

#include "model/job.hpp"

// The two lines of a background job's file. docs/formats.md has the format.
namespace gpudibs::json {

/// What changes as it runs, and what does not. Neither has a line end.
std::string job_progress(const StoredJob& stored);
std::string job_description(const Job& job);

/// Takes in either. Throws InputError.
void read_job_line(std::string_view line, StoredJob& stored);

}  // namespace gpudibs::json
