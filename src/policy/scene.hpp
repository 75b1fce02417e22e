#pragma once

#include <optional>
#include <string>

#include "claims/store/machine_state.hpp"
#include "fit/filter.hpp"
#include "gpudibs/policy.hpp"

// What `auto_cuda` and `resolve_device` share.
namespace gpudibs::policy {

/// All that is known when a device is chosen for this process.
struct Scene {
  MachineState state;
  Misfits misfits;

  [[nodiscard]] const Machine& machine() const { return state.probed.machine; }

  /// The visible GPU with a name such as `cuda:1`, or null.
  [[nodiscard]] const Device* named(const std::string& device) const;

  /// Whether this process could compute on a GPU, leaving its load and the claims on it aside.
  [[nodiscard]] bool allows(const Device& gpu) const;
};

/// Throws DriverError.
Scene read_scene(Needs needs, const Workload& workload, const Options& options);

/// The best GPUs for `arguments`, or else the CPU. With `vendor`, only that vendor's are considered.
Placement choose_best(const Scene& scene, const AutoCuda& arguments, std::optional<Vendor> vendor = {});

Placement on_gpu(const Scene& scene, const Device& gpu);
Placement on_cpu(Shortfall shortfall, const Problem& why);

/// Adds a warning if the imported frameworks can't run on one of the placement's GPUs.
Placement with_misfit_warning(Placement placement, const Scene& scene);

}  // namespace gpudibs::policy
