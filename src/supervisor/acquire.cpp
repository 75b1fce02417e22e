#include "supervisor/acquire.hpp"

#include <cmath>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "claims/queue/wait.hpp"
#include "claims/store/folder_store.hpp"
#include "claims/store/this_process.hpp"
#include "fit/filter.hpp"
#include "model/request.hpp"
#include "platform/channel.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"
#include "probe/probe.hpp"
#include "probe/site.hpp"

namespace gpudibs {

constexpr Seconds longest_term{365 * 86400};

void validate_duration(Seconds time, std::string_view subject_must) {
  if (time.count() > 0 && time <= longest_term) return;
  throw InputError(text::format("{} more than 0 seconds, and a year at most", subject_must));
}

void validate(const Terms& terms) {
  if (terms.time_limit) validate_duration(*terms.time_limit, "a time limit must be");
  if (terms.release_if_idle) validate_duration(*terms.release_if_idle, "the idle time must be");
  const bool grace_is_valid = terms.grace.count() >= 0 && terms.grace <= longest_term;
  if (!grace_is_valid) throw InputError("the grace must be from 0 seconds to a year");
}

void validate_for_job(const Request& request, const Terms& terms) {
  if (request.count != 0) {
    validate(request);
    return;
  }
  for (const std::string_view option : given_options(request)) {
    if (option != "count") throw InputError(text::format("--{} means nothing for a job with no GPU", option));
  }
  if (may_end_early(terms))
    throw InputError("a job with no GPU has no claim that could end early",
                     "To limit its time, put `timeout` before its command");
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
  needs.add({.ordinals = wanted.context.for_this_process});
  // A machine that is saved in a file is always read, since the file names a claims folder and lists claims.
  ProbeResult probed = known_key && !saved_source(options) ? ProbeResult() : probe_machine(needs, options);
  auto store = std::make_unique<claims::FolderStore>(probed);
  const claims::FolderLocation folder = store->location();
  needs.utilization = true;  // claims that wait for each other are deadlocked only if their GPUs are idle
  const auto read = [needs, &options] { return read_machine(needs, options); };
  claims::Waiter waiter{std::move(wanted),
                        {std::move(probed.machine), read, driver_timeout()},
                        std::move(store),
                        claims::system_clock(),
                        known_key};
  // Throws now if the claims folder is unwritable, before a sweep has created any files.
  claims::create_folder(folder);
  return waiter;
}

claims::Waiter make_detached_waiter(claims::ClaimRequest wanted, const Options& options,
                                    const std::optional<std::string>& known_key) {
  wanted.draft.detached = true;
  try {
    return make_waiter(wanted, options, known_key);
  } catch (const Error& error) {
    if (!calls_for_fallback(error)) throw;
    // Choosing the right queue needs a reading of the GPUs, which failed. So use a queue for this process.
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
