#include "platform/uptime.hpp"

#include <algorithm>
#include <atomic>
#include <ctime>

namespace gpudibs::platform {
namespace {

using std::chrono::microseconds;

#ifdef __linux__
constexpr clockid_t boot_clock = CLOCK_BOOTTIME;
#else
constexpr clockid_t boot_clock = CLOCK_MONOTONIC;
#endif

microseconds read_clock(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return std::chrono::seconds(now.tv_sec) + microseconds(now.tv_nsec / 1000);
}

/// No two readings of the clocks differ by quite the same. This is rounded so that processes nearly always
/// agree, and changes only when the time of day is set.
microseconds boot_time() {
  static constinit std::atomic<microseconds> known{microseconds(0)};
  const auto measure = [] {
    const microseconds of_day = read_clock(CLOCK_REALTIME);
    return of_day - read_clock(boot_clock);
  };
  // Losing the processor between the two clocks makes a measure too small.
  const microseconds measured = std::max(measure(), measure());
  if (std::chrono::abs(measured - known.load()) > std::chrono::milliseconds(100))
    known = std::chrono::round<std::chrono::milliseconds>(measured);
  return known;
}

}  // namespace

Seconds uptime() {
  return read_clock(boot_clock);
}

Time to_time_of_day(Seconds moment) {
  return Time(boot_time() + std::chrono::round<microseconds>(moment));
}

Seconds to_uptime(Time time) {
  return std::chrono::floor<microseconds>(time.time_since_epoch()) - boot_time();
}

}  // namespace gpudibs::platform
