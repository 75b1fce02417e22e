#include "api/acquire.hpp"

#include <cmath>

#include "api/needs.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "check/check.hpp"
#include "model/request.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
void Announcer::update(claims::Waiter& waiter) {
  if (!tell_ || platform::Clock::now() < next_) return;
  const std::optional<std::size_t> place = waiter.place();
  // The further back, the more seldom: all the waiters of a long queue would keep listing it.
  next_ = platform::after(
      Seconds(1 + (0.1 * static_cast<double>(place.value_or(claims::longest_counted_queue)))));
  const bool moved = std::exchange(place_, place) != place;
  if (!moved && platform::Clock::now() < next_details_) return;
  std::string message =
      text::format("waiting for {}: {}", describe(waiter.applicant().request),
                   place ? text::format("place {} in the queue", *place)
                         : text::format("in a queue of about {} or more", claims::longest_counted_queue));
  if (platform::Clock::now() >= next_details_) {
    next_details_ = platform::after(Seconds(60));
    const std::string obstacles = waiter.obstacles();
    if (std::exchange(obstacles_, obstacles) == obstacles && !moved) return;
    message += obstacles;
  }
  tell_(message);
}

claims::ClaimRequest apply_for(Request request, claims::Purpose purpose, std::string command) {
  validate(request);
  request.idle = request.idle || !is_sized(request);
  claims::Requester requester = claims::own_requester(purpose);
  claims::Record draft{.kind = purpose == claims::Purpose::hold ? ClaimKind::hold : ClaimKind::job,
                       .user = requester.user,
                       .command = std::move(command)};
  return {std::move(requester), std::move(request), std::move(draft)};
}

claims::Waiter make_waiter(claims::ClaimRequest applicant, const Options& options) {
  Needs needs = needs_of(applicant.request);
  applicant.context.why_binary_fails = binary_filter(applicant.request, options);
  needs.processes = true;
  needs.ordinals = applicant.context.for_this_process;
  return {std::move(applicant), [needs, &options] { return read_machine(needs, options); }, driver_timeout()};
}

claims::Grant acquire(claims::ClaimRequest applicant, std::optional<Seconds> timeout,
                      const Options& options) {
  if (timeout && (std::isnan(timeout->count()) || timeout->count() < 0))
    throw InputError("the timeout must be 0 or more");
  const platform::Instant end = platform::after(timeout.value_or(Seconds::max()));
  claims::Waiter waiter = make_waiter(std::move(applicant), options);
  Announcer announcer(options);
  while (true) {
    const bool time_left = platform::Clock::now() < end;
    if (std::optional<claims::Grant> grant = waiter.attempt(time_left)) return std::move(*grant);
    if (!time_left) break;
    announcer.update(waiter);
    while (!waiter.pause(options.on_tick ? std::min(end, platform::after(platform::Deadline::tick_period))
                                         : end) &&
           platform::Clock::now() < end) {
      if (options.on_tick) options.on_tick();
    }
    if (options.on_tick) options.on_tick();
  }
  const Seconds waited = timeout.value_or(Seconds(0));
  throw WaitTimeout(text::format("could not get {} {}{}", describe(waiter.applicant().request),
                                 waited.count() > 0 ? "within " + format_duration(waited) : "without waiting",
                                 waiter.obstacles()));
}

Environment inherited_settings(const claims::FolderLocation& place, const Options& options) {
  Environment settings;
  if (place.chosen) settings.emplace_back("GPUDIBS_DIR", place.path);
  const std::optional<std::string> source = saved_source(options);
  if (source == demo_machine) {
    settings.emplace_back("GPUDIBS_FROM", demo_machine);
  } else if (source && source != "-") {
    // A pipe has no real path, and can't be read again.
    if (const std::optional<std::string> path = platform::real_path(*source))
      settings.emplace_back("GPUDIBS_FROM", *path);
  }
  return settings;
}

Environment job_environment(const Decision& decision, const std::string& id, Naming naming,
                            const Environment& inherited) {
  Environment variables = environment(decision, naming);
  std::vector<std::string> uuids;
  for (const Picked& picked : decision.picked) {
    if (picked.device.uuid) uuids.push_back(*picked.device.uuid);
  }
  variables.emplace_back("GPUDIBS_CLAIM", id);
  variables.emplace_back("GPUDIBS_UUIDS", text::join(uuids, ","));
  variables.insert(variables.end(), inherited.begin(), inherited.end());
  return variables;
}

}  // namespace gpudibs
