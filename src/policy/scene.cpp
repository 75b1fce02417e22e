#include "policy/scene.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "model/machine.hpp"

namespace gpudibs::policy {

const Device* Scene::named(const std::string& device) const {
  const Device* found = nullptr;
  for (const Device* gpu : visible_candidates(machine())) {
    // NVIDIA's and AMD's GPUs have the same names.
    if (device_string(*gpu) != device) continue;
    if (found == nullptr || (misfits.why(*found) && !misfits.why(*gpu))) found = gpu;
  }
  return found;
}

bool Scene::allows(const Device& gpu) const {
  return gpu.visibility.visible && gpu.visibility.ordinal && gpu.problems.empty() && !gpu.reserved &&
         gpu.compute_mode != ComputeMode::prohibited && !misfits.forbid(gpu);
}

Scene read_scene(Needs needs, const Workload& workload, const Options& options) {
  needs.add({.ordinals = true, .capability = workload != Workload()});
  MachineState state = read_machine_state(needs, options);
  Misfits misfits = find_misfits(workload, state.probed.machine, options);
  return {std::move(state), std::move(misfits)};
}

Placement on_gpu(const Scene& scene, const Device& gpu) {
  return {{device_string(gpu).value_or("")}, scene.machine().warnings};
}

Placement on_cpu(Shortfall shortfall, const Problem& why) {
  return {{"cpu"}, {"No suitable CUDA devices found, so using the CPU: " + to_string(why)}, shortfall};
}

Placement with_misfit_warning(Placement placement, const Scene& scene) {
  for (const std::string& device : placement.devices) {
    const Device* gpu = scene.named(device);
    if (const std::optional<std::string> why = gpu == nullptr ? std::nullopt : scene.misfits.why(*gpu)) {
      placement.warnings.push_back(text::format("Using {}, although {}", device, *why));
      placement.shortfall = Shortfall::framework;
      break;
    }
  }
  return placement;
}

}  // namespace gpudibs::policy
