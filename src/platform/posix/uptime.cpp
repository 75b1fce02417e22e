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

/// The time of day at which the machine started. The value is rounded and cached, so that processes nearly
/// always agree on it. It changes only when the time of day is set.
microseconds boot_time() {
  static constinit std::atomic<microseconds> known{microseconds(0)};
  const auto measure = [] {
    const microseconds of_day = read_clock(CLOCK_REALTIME);
    return of_day - read_clock(boot_clock);
  };
  // Take the larger of two, since being preempted between the two clock readings makes a measure too small.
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
