#include "gpudibs/policy.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "model/device_name.hpp"
#include "model/machine.hpp"
#include "platform/memo.hpp"
#include "policy/inheritance.hpp"
#include "policy/ranks.hpp"
#include "policy/shared_state.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
namespace policy {
namespace {

bool is_forbidden(const Placement& placement, const Scene& scene) {
  const Device* gpu = scene.named(placement.devices.front());
  return gpu != nullptr && scene.misfits.forbid(*gpu);
}

/// A device for a process that has not chosen yet: its rank's, or its parent's, or else the best.
Placement first_choice(const DevicePolicy& best, const Scene& scene) {
  const std::vector<const Device*> claimed = gpus_claimed_by_ancestor(scene);
  if (std::optional<Placement> ranked = device_of_rank(scene, claimed)) return *ranked;
  const Device* parents = claimed.empty() ? inherited_choice(best, scene) : claimed.front();
  if (parents != nullptr) return on_gpu(scene, *parents);
  return choose_best(scene, {}, best.xpu ? std::optional(Vendor::intel) : std::nullopt);
}

/// The process's one choice of GPU, which is made now if need be. A workload that can't run there gets
/// another.
Placement best_device(bool xpu, const Scene& scene, const std::string& signature) {
  if (const std::optional<std::string> claimed = claimed_device(signature)) {
    const Device* gpu = scene.named(*claimed);
    if (gpu == nullptr || !scene.misfits.forbid(*gpu)) return {{*claimed}, {}};
    return on_cpu(Shortfall::framework, {text::format("this process has claimed {}, and {}", *claimed,
                                                      scene.misfits.why(*gpu).value_or(""))});
  }
  const DevicePolicy best{.xpu = xpu};
  if (xpu) return first_choice(best, scene);
  const std::optional<Placement> known = chosen_device(signature);
  if (known && !is_forbidden(*known, scene)) return *known;
  Placement fresh = first_choice(best, scene);
  if (known || fresh.shortfall == Shortfall::framework) return fresh;
  Placement first = choose_device(signature, fresh);
  if (const Device* gpu = scene.named(first.devices.front())) pass_on_choice(best, *gpu);
  return is_forbidden(first, scene) ? fresh : first;
}

std::string why_unusable(const Device* gpu, const Scene& scene) {
  if (gpu == nullptr) return why_no_ordinal(scene.machine());
  if (!gpu->problems.empty()) return gpu->problems.front();
  if (gpu->reserved) return "it is reserved: " + *gpu->reserved;
  return scene.misfits.why(*gpu).value_or("its compute mode is Prohibited");
}

Placement device_at(const DevicePolicy& wanted, const Scene& scene, const std::string& signature) {
  const int idx = wanted.idx.value_or(0);
  const bool is_inherited = !current() && wanted == inherited_policy();
  const Device* gpu = is_inherited ? inherited_choice(wanted, scene) : nullptr;
  if (gpu == nullptr) gpu = at_ordinal(numbered_for(wanted, scene.machine()), idx);
  if (gpu != nullptr && scene.allows(*gpu)) {
    pass_on_choice(wanted, *gpu);
    return on_gpu(scene, *gpu);
  }
  Placement placement = best_device(wanted.xpu, scene, signature);
  if (placement.shortfall == Shortfall::none) {
    placement.warnings.push_back(text::format("Using {} in place of GPU {}: {}", placement.devices.front(),
                                              idx, why_unusable(gpu, scene)));
  }
  return placement;
}

/// The best device, if it is known without reading the machine.
std::optional<Placement> settled_device(const DevicePolicy& wanted, const std::string& signature) {
  if (wanted != DevicePolicy()) return std::nullopt;
  if (const std::optional<std::string> claimed = claimed_device(signature)) return Placement{{*claimed}, {}};
  return chosen_device(signature);
}

Placement resolve_afresh(const DevicePolicy& wanted, const Workload& workload, const std::string& signature,
                         const Options& options) {
  try {
    const Scene scene =
        read_scene({.vendor = wanted.xpu ? std::optional(Vendor::intel) : std::nullopt}, workload, options);
    return with_misfit_warning(
        wanted.idx ? device_at(wanted, scene, signature) : best_device(wanted.xpu, scene, signature), scene);
  } catch (const DriverError& error) {
    if (const std::optional<Placement> settled = settled_device(wanted, signature)) return *settled;
    const Placement cpu = on_cpu(Shortfall::driver, problem_of(error));
    return wanted == DevicePolicy() ? choose_device(signature, cpu) : cpu;
  }
}

}  // namespace
}  // namespace policy

DevicePolicy get_device_policy() {
  const std::optional<DevicePolicy> set = policy::current();
  return set ? *set : policy::inherited_policy();
}

void set_device_policy(const DevicePolicy& policy) {
  policy::set_for_process(policy);
  policy::pass_on(policy);
}

ScopedDevicePolicy::ScopedDevicePolicy(const DevicePolicy& policy)
    : outer_(policy::exchange_thread_override(policy::pack(policy))) {}

ScopedDevicePolicy::~ScopedDevicePolicy() {
  policy::exchange_thread_override(outer_);
}

Placement resolve_device(const DevicePolicy& policy, const Options& options, const Workload& workload) {
  if (!policy.gpu) return {{"cpu"}, {}};
  const std::string signature = numbering_signature(options);
  const std::optional<Placement> settled = policy::settled_device(policy, signature);
  if (settled && workload == Workload()) return *settled;

  const std::string epoch = text::format("{} {}", policy::generation(), signature);
  const std::string key =
      text::format("{} {} {}\n{}", policy::pack(policy), policy::claimed_device(signature).value_or(""),
                   text::join(workload.required, "\t"), text::join(workload.imported, "\t"));
  auto& memo = platform::Memo<Placement>::instance();
  if (const std::optional<Placement> known = memo.find(epoch, key)) return *known;
  Placement placement = policy::resolve_afresh(policy, workload, signature, options);
  memo.keep(epoch, key, placement);
  return placement;
}

}  // namespace gpudibs
