#pragma once

#include "gpudibs/request.hpp"
#include "gpudibs/terms.hpp"

namespace gpudibs::jobs {

/// Throws InputError if a job's request is invalid on every machine. A count of 0 is valid, and means no GPU
/// and no claim. It can't be combined with other request options, yielding, a time limit or an idle limit.
void validate_for_job(const Request& request, const Terms& terms);

}  // namespace gpudibs::jobs
