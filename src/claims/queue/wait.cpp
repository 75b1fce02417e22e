#include "claims/queue/wait.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "gpudibs/errors.hpp"
#include "model/request.hpp"

namespace gpudibs::claims {
namespace {

constexpr Seconds long_wait{2};

std::string place_line(const Waiter& waiter, std::size_t place) {
  return text::format("waiting for {}: place {} in the queue", describe(waiter.request()), place);
}

std::string full_report(Waiter& waiter, std::size_t place, const std::string& obstacles) {
  if (const std::optional<Outage>& outage = waiter.outage()) return outage->message;
  const std::optional<Seconds> wait = waiter.time_to_start();
  return text::format("{}{}{}", place_line(waiter, place),
                      wait ? ", and should start " + describe_wait(*wait) : "", obstacles);
}

}  // namespace

void WaitReporter::update(Waiter& waiter) {
  Trouble trouble = waiter.is_in_cycle() ? Trouble::cycle : Trouble::none;
  if (waiter.outage()) trouble = Trouble::outage;
  if (std::exchange(trouble_, trouble) != trouble) next_update_ = next_details_ = Seconds::min();
  if (tell_) tell_changes(waiter);
  if (!tell_once_ || waiter.waited() < long_wait || !told_once_.insert(trouble).second) return;
  told_once_.insert(Trouble::none);
  tell_once_(full_report(waiter, waiter.place(), waiter.obstacles()));
}

void WaitReporter::tell_changes(Waiter& waiter) {
  const Seconds now = waiter.clock().now();
  if (now < next_update_) return;
  const std::size_t place = waiter.place();
  // Finding the place means listing the queue, so requests further back do it less often.
  next_update_ = now + Seconds(1 + (0.1 * static_cast<double>(place)));
  const bool moved = std::exchange(place_, place) != place;
  if (now < next_details_) {
    if (moved && !waiter.outage()) tell_(place_line(waiter, place));
    return;
  }
  next_details_ = now + Seconds(60);
  const std::string obstacles = waiter.obstacles();
  if (std::exchange(obstacles_, obstacles) != obstacles || moved)
    tell_(full_report(waiter, place, obstacles));
}

Grant wait_for_grant(Waiter& waiter, std::optional<Seconds> timeout, const Options& options) {
  const Seconds start = waiter.clock().now();
  const auto time_left = [&] { return timeout.value_or(Seconds::max()) - (waiter.clock().now() - start); };
  const Seconds tick = options.on_tick ? platform::Deadline::tick_period : Seconds::max();
  WaitReporter reporter(options);
  while (true) {
    const bool queueing = time_left().count() > 0;
    if (std::optional<Grant> grant = waiter.attempt(queueing)) return std::move(*grant);
    if (!queueing) break;
    reporter.update(waiter);
    for (bool due = false; !due && time_left().count() > 0;) {
      due = waiter.pause(std::min(tick, time_left()));
      if (options.on_tick) options.on_tick();
    }
  }
  const Seconds waited = timeout.value_or(Seconds(0));
  throw WaitTimeout(text::format("could not get {} {}{}", describe(waiter.request()),
                                 waited.count() > 0 ? "within " + format_duration(waited) : "without waiting",
                                 waiter.obstacles()));
}

}  // namespace gpudibs::claims
