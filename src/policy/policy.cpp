#include "gpudibs/policy.hpp"

#include <atomic>
#include <memory>

#include "base/format.hpp"
#include "model/machine.hpp"
#include "platform/file.hpp"
#include "probe/probe.hpp"

// The state is lock-free, so that a forked child can inherit it.
namespace gpudibs {
namespace {

enum class Setting : std::uint32_t { unset, cpu, cpu_at, gpu, gpu_at };

struct alignas(8) StoredPolicy {
  Setting setting;
  int idx;
};

/// Never freed, since another thread may be reading it.
struct Choice {
  std::string signature;
  Placement placement;
  unsigned generation;
  const Choice* earlier;
};

constinit std::atomic<StoredPolicy> process_policy = StoredPolicy{Setting::unset, 0};
constinit std::atomic<unsigned> generation = 0;
constinit std::atomic<const Choice*> latest_choice = nullptr;
constinit thread_local std::optional<DevicePolicy> thread_policy;

DevicePolicy starting_policy() {
  const std::string given = platform::setting("GPUDIBS_DEVICE").value_or("gpu");
  const std::string word = text::lower(text::trim(given));
  if (word == "cpu" || word == "gpu") return {.gpu = word == "gpu"};
  const std::optional<int> idx = word.starts_with("gpu:") ? text::to_integer(word.substr(4)) : std::nullopt;
  if (idx >= 0) return {.idx = idx};
  throw InputError(text::format("GPUDIBS_DEVICE: {} is not cpu, gpu or gpu:N", text::quote(given)));
}

std::optional<int> number_in(const char* variable) {
  return text::to_integer(platform::setting(variable).value_or(""));
}

/// Ranks that chose for themselves could collide.
std::optional<Placement> device_of_rank(const Options& options) {
  const int ranks = number_in("LOCAL_WORLD_SIZE").value_or(1);
  const int rank = number_in("LOCAL_RANK").value_or(-1);
  if (ranks < 2 || rank < 0 || rank >= ranks) return std::nullopt;
  try {
    const Machine machine = read_machine({.ordinals = true}, options);
    const std::vector<const Device*> gpus = by_ordinal(machine);
    if (std::cmp_less(gpus.size(), ranks)) return std::nullopt;
    Placement placement{{text::format("cuda:{}", rank)}, machine.warnings};
    // Any other GPU is another rank's, so it keeps its own.
    if (const Device* own = at_ordinal(gpus, rank); own != nullptr && !own->problems.empty())
      placement.warnings.push_back(
          text::format("The GPU of rank {} is faulty: {}", rank, own->problems.front()));
    return placement;
  } catch (const DriverError&) {
    return std::nullopt;  // auto_cuda names it
  }
}

Placement best_device(const Options& options) {
  const std::string signature = numbering_signature(options);
  const auto still_holds = [&](const Choice* choice) {
    return choice != nullptr && choice->signature == signature &&
           (choice->placement.devices.front() != "cpu" || choice->generation == generation);
  };
  const Choice* seen = latest_choice;
  if (still_holds(seen)) return seen->placement;

  const std::optional<Placement> ranked = device_of_rank(options);
  auto fresh = std::make_unique<Choice>(
      Choice{signature, ranked ? *ranked : auto_cuda({}, options), generation, seen});
  while (!latest_choice.compare_exchange_strong(seen, fresh.get())) {
    if (still_holds(seen)) return seen->placement;
    fresh->earlier = seen;
  }
  return fresh.release()->placement;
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
  if (device != nullptr && device->problems.empty())
    return {{device_string(*device).value_or("")}, machine.warnings};

  Placement placement = best_device(options);
  if (gpus.empty()) return placement;
  const std::string why = device == nullptr
                              ? text::format("this process sees {}", text::count_of(gpus.size(), "GPU"))
                              : device->problems.front();
  placement.warnings.push_back(
      text::format("Using {} in place of GPU {}: {}", placement.devices.front(), idx, why));
  return placement;
}

}  // namespace

DevicePolicy get_device_policy() {
  if (thread_policy) return *thread_policy;
  const auto [setting, idx] = process_policy.load();
  if (setting == Setting::unset) return starting_policy();
  const bool has_idx = setting == Setting::cpu_at || setting == Setting::gpu_at;
  return {setting >= Setting::gpu, has_idx ? std::optional(idx) : std::nullopt};
}

void set_device_policy(const DevicePolicy& policy) {
  const Setting cpu = policy.idx ? Setting::cpu_at : Setting::cpu;
  const Setting gpu = policy.idx ? Setting::gpu_at : Setting::gpu;
  process_policy = {policy.gpu ? gpu : cpu, policy.idx.value_or(0)};
  ++generation;
}

ScopedDevicePolicy::ScopedDevicePolicy(const DevicePolicy& policy)
    : outer_(std::exchange(thread_policy, policy)) {}

ScopedDevicePolicy::~ScopedDevicePolicy() {
  thread_policy = outer_;
}

Placement resolve_device(const DevicePolicy& policy, const Options& options) {
  if (!policy.gpu) return {{"cpu"}, {}};
  return policy.idx ? device_at(*policy.idx, options) : best_device(options);
}

}  // namespace gpudibs
