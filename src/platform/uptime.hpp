#pragma once

#include "gpudibs/units.hpp"

namespace gpudibs::platform {

/// The time since the machine started, in whole microseconds. It is the same for all processes, goes on while
/// the machine sleeps, and never steps.
Seconds uptime();

/// Convert between a moment on the `uptime` clock and the time of day, as that is set now.
Time to_time_of_day(Seconds moment);
Seconds to_uptime(Time time);

}  // namespace gpudibs::platform
