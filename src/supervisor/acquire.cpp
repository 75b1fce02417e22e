#include "supervisor/acquire.hpp"

#include <cmath>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "check/check.hpp"
#include "claims/queue/wait.hpp"
#include "claims/store/folder_store.hpp"
#include "claims/store/this_process.hpp"
#include "model/request.hpp"
#include "platform/channel.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"
#include "probe/probe.hpp"
#include "probe/site.hpp"

namespace gpudibs {

void validate(const Terms& terms) {
  const auto in_range = [](std::optional<Seconds> time) {
    return !time || (time->count() > 0 && *time <= longest_term);
  };
  if (!in_range(terms.time_limit))
    throw InputError("a time limit must be more than 0 seconds, and a year at most");
  if (!in_range(terms.release_if_idle))
    throw InputError("the idle time must be more than 0 seconds, and a year at most");
  if (terms.grace.count() != 0 && !in_range(terms.grace))
    throw InputError("the grace must be from 0 seconds to a year");
}

bool calls_for_fallback(const Error& error) {
  return error.kind() != ErrorKind::system && error.kind() != ErrorKind::input;
}

claims::ClaimRequest make_claim_request(Request request, claims::Purpose purpose, std::string command,
                                        const Terms& terms) {
  validate(request);
  platform::require(platform::Ability::claims);
  validate(terms);
  request.idle = request.idle || !is_sized(request);
  const bool is_hold = purpose == claims::Purpose::hold;
  claims::Requester requester = claims::own_requester(purpose);
  requester.ancestry = platform::ancestry_of(platform::own_pid());
  requester.yields = terms.yield;
  claims::Record draft{.kind = is_hold ? ClaimKind::hold : ClaimKind::job,
                       .user = requester.user,
                       .command = std::move(command),
                       .label = text::shorten(text::printable(terms.label), 80),
                       .yields = terms.yield,
                       .grace = is_hold ? Seconds(0) : terms.grace,
                       .idle_limit = terms.release_if_idle};
  return {.requester = std::move(requester),
          .request = std::move(request),
          .draft = std::move(draft),
          .context = {.for_claim = true},
          .time_limit = terms.time_limit,
          .is_port_free = is_hold ? nullptr : platform::is_port_free};
}

claims::Waiter make_waiter(claims::ClaimRequest wanted, const Options& options,
                           const std::optional<std::string>& known_key) {
  wanted.context.why_binary_fails = binary_filter(wanted.request, options);
  const Site site = load_site(options);
  if (!wanted.requester.yields) wanted.max_gpus = site.max_gpus_per_user;
  wanted.draft.usage_log = site.usage_log.value_or("");
  Needs needs = needs_of(wanted.request);
  needs.processes = true;
  needs.ordinals = wanted.context.for_this_process;
  // A saved machine is always read, since it names a claims folder of its own and lists claims.
  ProbeResult probed = known_key && !saved_source(options) ? ProbeResult() : probe_machine(needs, options);
  auto store = std::make_unique<claims::FolderStore>(probed);
  const claims::FolderLocation folder = store->location();
  needs.utilization = true;  // which tells a deadlock from a cycle of claims that still work
  const auto read = [needs, &options] { return read_machine(needs, options); };
  claims::Waiter waiter{std::move(wanted),
                        {std::move(probed.machine), read, driver_timeout()},
                        std::move(store),
                        claims::system_clock(),
                        known_key};
  claims::create_folder(folder);  // so that a sweep is refused before it makes its own folder
  return waiter;
}

claims::Waiter make_detached_waiter(claims::ClaimRequest wanted, const Options& options,
                                    const std::optional<std::string>& known_key) {
  wanted.draft.detached = true;
  try {
    return make_waiter(wanted, options, known_key);
  } catch (const Error& error) {
    if (!calls_for_fallback(error)) throw;
    // Which queue is the request's depends on a reading of the machine, so it gets one of its own.
    const std::string key = text::format("{} process {}", wanted.requester.user, platform::own_pid());
    return make_waiter(std::move(wanted), options, key);
  }
}

claims::Grant acquire(claims::ClaimRequest wanted, std::optional<Seconds> timeout, const Options& options) {
  if (timeout && (std::isnan(timeout->count()) || timeout->count() < 0))
    throw InputError("the timeout must be 0 or more");
  if (!saved_source(options)) wanted.context.self = platform::own_pid();
  claims::Waiter waiter = make_waiter(std::move(wanted), options);
  return claims::wait_for_grant(waiter, timeout, options);
}

}  // namespace gpudibs
