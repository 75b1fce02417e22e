#include "gpudibs/policy.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "model/machine.hpp"
#include "platform/environment.hpp"
#include "policy/shared_state.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
namespace {

DevicePolicy starting_policy() {
  const std::string given = platform::get_nonempty_env("GPUDIBS_DEVICE").value_or("gpu");
  const std::string word = text::lower(text::trim(given));
  if (word == "cpu" || word == "gpu") return {.gpu = word == "gpu"};
  const std::optional<int> idx = word.starts_with("gpu:") ? text::to_integer(word.substr(4)) : std::nullopt;
  if (idx >= 0) return {.idx = idx};
  throw InputError(text::format("GPUDIBS_DEVICE: {} is not cpu, gpu or gpu:N", text::quote(given)));
}

std::optional<int> number_in(const char* variable) {
  return text::to_integer(platform::get_nonempty_env(variable).value_or(""));
}

/// The GPU of this process's LOCAL_RANK under torchrun, where ranks that chose for themselves could pick the
/// same GPU. Absent outside torchrun, or if there are fewer GPUs than ranks.
std::optional<Placement> device_of_rank(const Options& options) {
  const int ranks = number_in("LOCAL_WORLD_SIZE").value_or(1);
  const int rank = number_in("LOCAL_RANK").value_or(-1);
  if (ranks < 2 || rank < 0 || rank >= ranks) return std::nullopt;
  try {
    const Machine machine = read_machine({.ordinals = true}, options);
    std::vector<const Device*> gpus = by_ordinal(machine);
    // If every GPU has an ordinal, the null entries are GPUs that a cluster scheduler did not give this job.
    // Drop them, so that no torchrun rank gets one.
    const auto is_numbered = [](const Device* gpu) { return gpu->visibility.ordinal.has_value(); };
    if (std::ranges::all_of(leading_candidates(machine), is_numbered)) std::erase(gpus, nullptr);
    if (std::cmp_less(gpus.size(), ranks)) return std::nullopt;
    const Device* own = at_ordinal(gpus, rank);
    const int ordinal = own == nullptr ? rank : own->visibility.ordinal.value_or(rank);
    Placement placement{{text::format("cuda:{}", ordinal)}, machine.warnings};
    // A rank keeps even a faulty or reserved GPU, since every other GPU belongs to another rank.
    if (own != nullptr && !own->problems.empty())
      placement.warnings.push_back(
          text::format("The GPU of rank {} is faulty: {}", rank, own->problems.front()));
    if (own != nullptr && own->reserved)
      placement.warnings.push_back(
          text::format("The GPU of rank {} is reserved: {}", rank, own->reserved.value_or("")));
    return placement;
  } catch (const DriverError&) {
    return std::nullopt;  // the caller goes on to auto_cuda, which reports the broken driver
  }
}

Placement best_device(const Options& options) {
  const std::string signature = numbering_signature(options);
  if (const std::optional<std::string> claimed = policy::claimed_device(signature)) return {{*claimed}, {}};
  if (std::optional<Placement> known = policy::chosen_device(signature)) return *known;
  const std::optional<Placement> ranked = device_of_rank(options);
  return policy::choose_device(signature, ranked ? *ranked : auto_cuda({}, options));
}

Placement device_at(int idx, const Options& options) {
  Machine machine;
  try {
    machine = read_machine({.ordinals = true}, options);
  } catch (const DriverError& error) {
    return {{"cpu"}, {text::format("Using the CPU in place of GPU {}: {}", idx, error.what())}};
  }
  const std::vector<const Device*> gpus = by_ordinal(machine);
  const Device* device = at_ordinal(gpus, idx);
  if (device != nullptr && device->problems.empty() && !device->reserved)
    return {{device_string(*device).value_or("")}, machine.warnings};

  Placement placement = best_device(options);
  if (gpus.empty()) return placement;
  std::string why =
      device == nullptr ? why_no_ordinal(machine) : "it is reserved: " + device->reserved.value_or("");
  if (device != nullptr && !device->problems.empty()) why = device->problems.front();
  placement.warnings.push_back(
      text::format("Using {} in place of GPU {}: {}", placement.devices.front(), idx, why));
  return placement;
}

}  // namespace

DevicePolicy get_device_policy() {
  const std::optional<DevicePolicy> set = policy::current();
  return set ? *set : starting_policy();
}

void set_device_policy(const DevicePolicy& policy) {
  policy::set_for_process(policy);
}

ScopedDevicePolicy::ScopedDevicePolicy(const DevicePolicy& policy)
    : outer_(policy::exchange_thread_override(policy::pack(policy))) {}

ScopedDevicePolicy::~ScopedDevicePolicy() {
  policy::exchange_thread_override(outer_);
}

Placement resolve_device(const DevicePolicy& policy, const Options& options) {
  if (!policy.gpu) return {{"cpu"}, {}};
  return policy.idx ? device_at(*policy.idx, options) : best_device(options);
}

}  // namespace gpudibs
