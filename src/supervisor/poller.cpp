#include "supervisor/poller.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "claims/rules/rest.hpp"
#include "platform/per_process.hpp"
#include "platform/uptime.hpp"
#include "probe/probe.hpp"

namespace gpudibs::supervisor {
namespace {

/// How long other pollers may reuse a reading of the GPUs that one poller took.
constexpr Seconds freshness{2};

struct LatestReading {
  std::mutex mutex;
  Watched watched;
  std::shared_ptr<const Reading> reading;
  Seconds ended{};
  Seconds took{};
  Seconds rest_until{};
};

}  // namespace

Reading take_reading(const Watched& watched) {
  Reading reading{.began = platform::uptime()};
  try {
    const Needs needs{.utilization = true, .processes = true, .vendor = watched.vendor};
    reading.machine = probe_without_site(needs, {.from = watched.source}).machine;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::driver) reading.driver_failure = error.cause();
  }
  return reading;
}

Poller::Poller(Watched watched, Seconds first_delay)
    : watched_(std::move(watched)), last_(platform::uptime()), due_(last_ + first_delay) {}

std::shared_ptr<const Reading> Poller::poll(Seconds period) {
  // Another's reading is taken early, so that pollers of the same period fall into step.
  if (platform::uptime() < std::min(due_, last_ + (period / 2))) return nullptr;
  auto& latest = platform::per_process<LatestReading>();
  const std::scoped_lock lock(latest.mutex);
  const Seconds now = platform::uptime();
  const bool will_do = latest.reading && latest.watched == watched_ && latest.reading->began > last_ &&
                       now - latest.ended < freshness;
  if (!will_do) {
    if (now < due_) return nullptr;
    if (now < latest.rest_until) {
      due_ = latest.rest_until;
      return nullptr;
    }
    latest.watched = watched_;
    latest.reading = std::make_shared<const Reading>(take_reading(watched_));
    latest.ended = platform::uptime();
    const Seconds took = latest.ended - now;
    latest.rest_until = latest.ended + claims::rest_after(took, std::exchange(latest.took, took));
  }
  last_ = latest.reading->began;
  due_ = last_ + period;
  return latest.reading;
}

Seconds Poller::time_to_poll() const {
  return due_ - platform::uptime();
}

}  // namespace gpudibs::supervisor
