#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/job_table.hpp"
#include "platform/child.hpp"

// Job files, whose lines are commands for bash.
namespace gpudibs::sweeps {

/// The commands of a job file, which may have been pasted from a shell script. Continued lines are joined, a
/// trailing `&` is dropped, and `wait` is skipped. Throws InputError if the file is a script: if a line is
/// not a whole command, or could only affect later ones, as `cd` does.
JobTable read_lines(std::string_view script);

/// How many GPUs a job's line names itself, as with `CUDA_VISIBLE_DEVICES=0,1 ...`; nothing if it names none.
/// This overrides the sweep's GPU count.
std::optional<int> count_of_line(const JobList& jobs, std::size_t index);

/// Maps each number of GPUs that a job's line names itself to the index of the first job with that number.
std::map<int, std::size_t> counts_of_lines(const JobList& jobs);

/// The command that starts a job. `dir` replaces `{dir}`, and the GPUs that the job has claimed replace any
/// that its line names.
platform::Command command_to_run(const JobList& jobs, std::size_t index, const std::string& dir);

}  // namespace gpudibs::sweeps
