#include <algorithm>

#include "base/errors.hpp"
#include "base/format.hpp"
#include "base/transformed.hpp"
#include "claims/store/hints.hpp"
#include "model/machine.hpp"
#include "model/request.hpp"
#include "platform/process.hpp"
#include "policy/scene.hpp"

namespace gpudibs {
namespace {

using policy::Scene;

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

bool has_no_criteria(const AutoCuda& arguments) {
  return arguments.criteria == Criterion::memory && arguments.n == 1 && arguments.exclude.empty() &&
         !arguments.max_power && !arguments.max_utilization && !arguments.max_temperature &&
         !arguments.min_free && !arguments.before;
}

/// The preferred vendor among those that have a GPU on which the workload runs.
std::optional<Vendor> vendor_that_fits(const Scene& scene) {
  std::vector<const Device*> gpus = visible_candidates(scene.machine());
  std::erase_if(gpus, [&](const Device* gpu) { return scene.misfits.why(*gpu).has_value(); });
  if (gpus.empty() || scene.misfits.reasons.empty()) return std::nullopt;
  return std::ranges::min(gpus, {}, [](const Device* gpu) { return precedence(*gpu); })->vendor;
}

/// Chooses among the GPUs on which the workload runs, and failing those, among all that are not forbidden.
Decision choose(const Scene& scene, const claims::Records& hints, const Request& request,
                const AutoCuda& arguments) {
  SelectContext context = scene.state.context(claims::Purpose::auto_cuda);
  context.for_this_process = true;
  context.excluded_ordinals = arguments.exclude;
  context.before = arguments.before;
  if (scene.machine().origin == Origin::live) context.self = platform::own_pid();
  claims::count_hints(context.by_gpu, hints);

  Request fitting = request;
  if (!fitting.vendor) fitting.vendor = vendor_that_fits(scene);
  context.why_binary_fails = [&](const Machine& /*machine*/, const Device& gpu) {
    return scene.misfits.why(gpu);
  };
  Decision decision = select(scene.machine(), fitting, context);
  if (decision || scene.misfits.is_required || scene.misfits.reasons.empty()) return decision;
  context.why_binary_fails = [&](const Machine& /*machine*/, const Device& gpu) {
    return scene.misfits.forbid(gpu) ? scene.misfits.why(gpu) : std::nullopt;
  };
  return select(scene.machine(), request, context);
}

/// Chooses GPUs, and notes the choice in the claims folder, so that the next caller prefers other GPUs.
/// Callers take turns under a lock, so that each sees the choices of earlier ones.
Decision choose_and_hint(const Scene& scene, const Request& request, const AutoCuda& arguments) {
  if (scene.machine().devices.empty()) return choose(scene, {}, request, arguments);
  claims::FolderStore store(scene.state.probed);
  std::unique_ptr<claims::StoreLock> lock;
  claims::Records hints;
  try {
    lock = store.lock(claims::lock_timeout);
    hints = claims::others_hints(store);
  } catch (const Error&) {
    return choose(scene, hints, request, arguments);  // an unusable claims folder must not stop the choice
  }
  Decision decision = choose(scene, hints, request, arguments);
  if (decision) claims::leave_hint(store, decision);
  return decision;
}

/// Why GPUs were passed over, on one line: the first GPU's cause for each kind of reason.
std::string reasons_in_brief(const Decision& decision, const Machine& machine) {
  std::vector<std::string> parts;
  for (auto first = decision.passed_over.begin(); first != decision.passed_over.end(); ++first) {
    const Reason reason = first->reason;
    if (reason == Reason::hidden ||
        first != std::ranges::find(decision.passed_over, reason, &PassedOver::reason))
      continue;
    const auto others = std::ranges::count(decision.passed_over, reason, &PassedOver::reason) - 1;
    parts.push_back(text::format("{}: {}{}", title(first->device), first->detail,
                                 others == 0 ? "" : text::format(" (and {} more alike)", others)));
  }
  if (!parts.empty()) return text::join(parts, "; ");
  if (decision) return "no other GPU is visible";
  return machine.devices.empty() || !visible_candidates(machine).empty() ? decision.summary
                                                                         : why_none_visible(machine);
}

std::string notes_of(const Decision& decision, std::string_view separator) {
  std::string notes;
  for (const std::string& note : decision.warnings) notes += text::format("{}Note: {}", separator, note);
  return notes;
}

}  // namespace

Placement policy::choose_best(const Scene& scene, const AutoCuda& arguments, std::optional<Vendor> vendor) {
  Request request = request_of(arguments);
  request.vendor = vendor;
  const Decision decision = choose_and_hint(scene, request, arguments);
  if (!decision && !arguments.fallback)
    throw NoDeviceError(
        text::format("{}: {}{}", nothing_suitable, explain(decision), notes_of(decision, "\n")));
  if (!decision) {
    const bool is_for_code =
        std::ranges::count(decision.passed_over, Reason::binary, &PassedOver::reason) > 0;
    return on_cpu(is_for_code ? Shortfall::framework : Shortfall::no_device,
                  {reasons_in_brief(decision, scene.machine()) + notes_of(decision, ". ")});
  }
  Placement placement{
      transformed(decision.picked, [](const Picked& one) { return device_string(one.device).value_or(""); }),
      decision.warnings};
  if (std::cmp_less(placement.devices.size(), arguments.n)) {
    placement.warnings.push_back(text::format("Only {} of the {} devices asked for are suitable: {}",
                                              placement.devices.size(), arguments.n,
                                              reasons_in_brief(decision, scene.machine())));
    placement.shortfall = Shortfall::no_device;
  }
  return placement;
}

Placement auto_cuda(const AutoCuda& arguments, const Options& options) {
  Needs needs = needs_of(request_of(arguments));
  const DevicePolicy wanted = get_device_policy();
  if (!wanted.gpu && arguments.fallback) return {{"cpu"}, {}};
  if (has_no_criteria(arguments) && (wanted.idx || local_rank())) {
    Placement placement = resolve_device(wanted, options, arguments.workload);
    if (arguments.fallback || placement.devices.front() != "cpu") return placement;
  }
  if (arguments.before)
    needs.add({.utilization = true, .power = true, .temperature = true, .capability = true});
  if (wanted.xpu) needs.vendor = Vendor::intel;
  try {
    const Scene scene = policy::read_scene(needs, arguments.workload, options);
    return with_misfit_warning(choose_best(scene, arguments, needs.vendor), scene);
  } catch (const DriverError& error) {
    if (!arguments.fallback)
      throw DriverError(text::format("{}: {}", nothing_suitable, error.cause()), error.remedy());
    return policy::on_cpu(Shortfall::driver, problem_of(error));
  }
}

}  // namespace gpudibs
