#include "api/acquire.hpp"

#include <cmath>

#include "check/check.hpp"
#include "claims/queue/wait.hpp"
#include "claims/store/folder_store.hpp"
#include "claims/store/this_process.hpp"
#include "model/request.hpp"
#include "platform/process.hpp"
#include "probe/probe.hpp"

namespace gpudibs {

claims::ClaimRequest make_claim_request(Request request, claims::Purpose purpose, std::string command) {
  validate(request);
  request.idle = request.idle || !is_sized(request);
  claims::Requester requester = claims::own_requester(purpose);
  requester.ancestry = platform::ancestry_of(platform::own_pid());
  claims::Record draft{.kind = purpose == claims::Purpose::hold ? ClaimKind::hold : ClaimKind::job,
                       .user = requester.user,
                       .command = std::move(command)};
  return {std::move(requester), std::move(request), std::move(draft), {.for_claim = true}};
}

claims::Waiter make_waiter(claims::ClaimRequest wanted, const Options& options) {
  wanted.context.why_binary_fails = binary_filter(wanted.request, options);
  Needs needs = needs_of(wanted.request);
  needs.processes = true;
  needs.ordinals = wanted.context.for_this_process;
  ProbeResult probed = probe_machine(needs, options);
  auto store = std::make_unique<claims::FolderStore>(probed);
  const claims::FolderLocation folder = store->location();
  const auto read = [needs, &options] { return read_machine(needs, options); };
  claims::Waiter waiter{std::move(wanted),
                        {std::move(probed.machine), read, driver_timeout()},
                        std::move(store),
                        claims::system_clock()};
  claims::create_folder(folder);  // so that a sweep is refused before it makes its own folder
  return waiter;
}

claims::Grant acquire(claims::ClaimRequest wanted, std::optional<Seconds> timeout, const Options& options) {
  if (timeout && (std::isnan(timeout->count()) || timeout->count() < 0))
    throw InputError("the timeout must be 0 or more");
  if (!saved_source(options)) wanted.context.self = platform::own_pid();
  claims::Waiter waiter = make_waiter(std::move(wanted), options);
  return claims::wait_for_grant(waiter, timeout, options);
}

}  // namespace gpudibs
