#pragma once

#include "gpudibs/request.hpp"
#include "gpudibs/terms.hpp"

namespace gpudibs::jobs {

/// Throws InputError for a job's request that means nothing on any machine. A count of 0 asks for no GPU, and
/// so for no claim: it goes with no other option of a request, and with no term that ends a claim early.
void validate_for_job(const Request& request, const Terms& terms);

}  // namespace gpudibs::jobs
