#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace gpudibs::jobs {

/// Visits the commands of a job file, which may have been pasted from a shell script. Continued lines are
/// joined, a trailing `&` is dropped, and `wait` is skipped. Throws InputError for a line that could only
/// affect later ones, such as `cd`, since each has a shell of its own.
void for_each_command(std::string_view script, const std::function<void(const std::string&)>& visit);

}  // namespace gpudibs::jobs
