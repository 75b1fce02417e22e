#include "jobs/no_gpu.hpp"

#include "base/format.hpp"
#include "model/request.hpp"
#include "model/request_options.hpp"

namespace gpudibs::jobs {

void validate_for_job(const Request& request, const Terms& terms) {
  if (request.count != 0) {
    validate(request);
    return;
  }
  for (const std::string_view option : given_options(request)) {
    if (option != "count") throw InputError(text::format("--{} means nothing for a job with no GPU", option));
  }
  if (terms.yield || terms.time_limit || terms.release_if_idle)
    throw InputError("a job with no GPU has no claim that could end early",
                     "To limit its time, put `timeout` before its command");
}

}  // namespace gpudibs::jobs
