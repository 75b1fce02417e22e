#pragma once

#include <vector>

#include "policy/scene.hpp"

// How a process's device policy and chosen GPU reach the programs that it starts.
namespace gpudibs::policy {

/// The policy in GPUDIBS_DEVICE, which the user or a parent process has set. Throws InputError.
DevicePolicy inherited_policy();

/// The GPU that a parent process got for this policy, if this process can use it. Otherwise null.
const Device* inherited_choice(const DevicePolicy& policy, const Scene& scene);

/// The usable GPUs of the newest claim that an ancestor of this process has made for itself.
std::vector<const Device*> gpus_claimed_by_ancestor(const Scene& scene);

void pass_on(const DevicePolicy& policy);
void pass_on_choice(const DevicePolicy& policy, const Device& gpu);

}  // namespace gpudibs::policy
