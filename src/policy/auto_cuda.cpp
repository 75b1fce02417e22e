#include "base/errors.hpp"
#include "base/format.hpp"
#include "claims/store/hints.hpp"
#include "claims/store/machine_state.hpp"
#include "gpudibs/errors.hpp"
#include "gpudibs/pick.hpp"
#include "model/request.hpp"
#include "platform/process.hpp"
#include "select/select.hpp"

namespace gpudibs {
namespace {

constexpr std::string_view nothing_suitable = "No suitable CUDA devices found";

Request request_of(const AutoCuda& arguments) {
  if (arguments.n < 1) throw InputError(text::format("n must be at least 1, not {}", arguments.n));
  Request request{.count = {1, arguments.n},
                  .by = arguments.criteria,
                  .max_power = arguments.max_power,
                  .max_utilization = arguments.max_utilization,
                  .max_temperature = arguments.max_temperature};
  // Round a small `min_free` up to 1 KiB: `validate` would refuse less, taking it for a forgotten unit.
  if (arguments.min_free) request.mem = *arguments.min_free == 0 ? 0 : std::max(*arguments.min_free, 1_KiB);
  validate(request);
  return request;
}

Decision choose(const MachineState& state, const claims::Records& hints, const Request& request,
                const AutoCuda& arguments) {
  SelectContext context = state.context(claims::Purpose::auto_cuda);
  context.for_this_process = true;
  context.excluded_ordinals = arguments.exclude;
  context.before = arguments.before;
  if (state.probed.machine.origin == Origin::live) context.self = platform::own_pid();
  claims::count_hints(context.by_gpu, hints);
  return select(state.probed.machine, request, context);
}

/// Chooses GPUs, and notes the choice in the claims folder, so that the next caller prefers other GPUs.
/// Callers take turns under a lock, so that each sees the choices of earlier ones.
Decision choose_and_hint(const MachineState& state, const Request& request, const AutoCuda& arguments) {
  claims::FolderStore store(state.probed);
  std::unique_ptr<claims::StoreLock> lock;
  claims::Records hints;
  try {
    lock = store.lock(claims::lock_timeout);
    hints = claims::others_hints(store);
  } catch (const Error&) {
    return choose(state, hints, request, arguments);  // an unusable claims folder must not stop the choice
  }
  Decision decision = choose(state, hints, request, arguments);
  if (decision) claims::leave_hint(store, decision);
  return decision;
}

Decision decide(const AutoCuda& arguments, const Options& options) {
  const Request request = request_of(arguments);
  Needs needs = needs_of(request);
  needs.ordinals = true;
  if (arguments.before) needs.utilization = needs.power = needs.temperature = needs.capability = true;
  const MachineState state = read_machine_state(needs, options);
  return state.probed.machine.devices.empty() ? choose(state, {}, request, arguments)
                                              : choose_and_hint(state, request, arguments);
}

template <class Failure>
Placement fall_back(const AutoCuda& arguments, const std::vector<std::string>& notes, const Problem& why) {
  std::string message =
      text::format("{}{}: {}", nothing_suitable, arguments.fallback ? ", so using the CPU" : "", why.cause);
  for (const std::string& note : notes) message += "\nNote: " + note;
  if (!arguments.fallback) throw Failure(message, why.remedy);
  return {{"cpu"}, {to_string(Problem{message, why.remedy})}};
}

}  // namespace

Placement auto_cuda(const AutoCuda& arguments, const Options& options) {
  Decision decision;
  try {
    decision = decide(arguments, options);
  } catch (const DriverError& error) {
    return fall_back<DriverError>(arguments, {}, problem_of(error));
  }
  if (!decision) return fall_back<NoDeviceError>(arguments, decision.warnings, {explain(decision)});

  Placement placement{{}, decision.warnings};
  for (const Picked& picked : decision.picked)
    placement.devices.push_back(device_string(picked.device).value_or(""));
  if (std::cmp_less(placement.devices.size(), arguments.n)) {
    placement.warnings.push_back(text::format("Only {} of the {} devices asked for are suitable: {}",
                                              placement.devices.size(), arguments.n, explain(decision)));
  }
  return placement;
}

}  // namespace gpudibs
