#pragma once

#include "gpudibs/units.hpp"

namespace gpudibs::platform {

/// The time since the machine started, in whole microseconds. It is the same for all processes, goes on while
/// the machine sleeps, and never steps.
Seconds uptime();

/// Between that clock and the time of day as it is set now.
Time to_time_of_day(Seconds moment);
Seconds to_uptime(Time time);

}  // namespace gpudibs::platform
