#include "model/machine.hpp"

#include <algorithm>
#include <limits>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"

namespace gpudibs {
namespace {

template <class Pointer, class Devices>
std::vector<Pointer> flatten(Devices& devices) {
  std::vector<Pointer> found;
  found.reserve(devices.size());
  for (auto& device : devices) {
    if (device.slices.empty()) found.push_back(&device);
    for (auto& slice : device.slices) found.push_back(&slice);
  }
  return found;
}

bool name_has_any_of(const Device& device, std::initializer_list<std::string_view> words) {
  return device.name && std::ranges::any_of(text::words(*device.name), [&](std::string_view word) {
           return std::ranges::count(words, word) > 0;
         });
}

}  // namespace

std::optional<Bytes> Memory::usable() const {
  if (!total) return std::nullopt;
  return minus(*total, reserved.value_or(0));
}

bool has_devices_of(const Machine& machine, Vendor vendor) {
  return std::ranges::count(machine.devices, vendor, &Device::vendor) > 0;
}

std::vector<const Device*> candidates(const Machine& machine) {
  return flatten<const Device*>(machine.devices);
}

std::vector<Device*> candidates(Machine& machine) {
  return flatten<Device*>(machine.devices);
}

std::vector<const Device*> visible_candidates(const Machine& machine) {
  std::vector<const Device*> devices = candidates(machine);
  std::erase_if(devices, [](const Device* device) { return !device->visibility.visible; });
  return devices;
}

std::pair<bool, Vendor> precedence(const Device& device) {
  return {device.hardware.integrated || device.memory.unified, device.vendor};
}

std::vector<const Device*> leading_candidates(const Machine& machine) {
  std::vector<const Device*> devices = visible_candidates(machine);
  if (devices.empty()) return devices;
  const auto lowest =
      precedence(*std::ranges::min(devices, {}, [](const Device* one) { return precedence(*one); }));
  std::erase_if(devices, [&](const Device* one) { return precedence(*one) != lowest; });
  return devices;
}

Bytes memory_of(const std::vector<Process>& processes) {
  Bytes sum = 0;
  for (const Process& process : processes) sum += process.memory.value_or(0);
  return sum;
}

void forget_impossible_figures(Memory& memory) {
  const bool wrapped = memory.used > std::numeric_limits<Bytes>::max() / 2;
  if (wrapped || (memory.total && memory.free > memory.total)) memory.free = memory.used = std::nullopt;
}

std::vector<const Device*> by_ordinal(const Machine& machine) {
  const std::vector<const Device*> leading = leading_candidates(machine);
  return leading.empty() ? leading : by_ordinal(machine, leading.front()->vendor);
}

std::vector<const Device*> by_ordinal(const Machine& machine, Vendor vendor) {
  std::vector<const Device*> numbered;
  for (const Device* device : visible_candidates(machine)) {
    if (device->vendor != vendor || !device->visibility.ordinal) continue;
    const auto ordinal = static_cast<std::size_t>(*device->visibility.ordinal);
    numbered.resize(std::max(numbered.size(), ordinal + 1));
    numbered[ordinal] = device;
  }
  return numbered;
}

std::string why_no_ordinal(const Machine& machine) {
  for (const Device* device : visible_candidates(machine)) {
    if (!device->visibility.ordinal && !device->problems.empty())
      return text::format("{} has no ordinal, since {}", title(*device), device->problems.front());
  }
  std::vector<const Device*> gpus = by_ordinal(machine);
  if (gpus.empty()) return why_none_visible(machine);
  if (machine.mask && std::erase(gpus, nullptr) > 0) return "it is outside " + *machine.mask;
  return "this process sees " + text::count_of(gpus.size(), "GPU");
}

std::string why_none_visible(const Machine& machine) {
  if (machine.devices.empty()) return machine.absent.value_or("the machine has no GPU");
  return machine.mask ? *machine.mask + " hides every GPU" : "this process may not open any GPU";
}

std::string label(int index, const std::optional<Slice>& slice) {
  return std::to_string(index) + (slice ? ':' + std::to_string(slice->number) : "");
}

std::string title(const Device& device) {
  return "GPU " + label(device.index, device.slice);
}

std::string key_of(const Device& device) {
  if (device.uuid) return *device.uuid;
  const bool addressed =
      device.vendor == Vendor::amd && device.pci_bus_id && !text::contains(*device.pci_bus_id, " ");
  return addressed ? "PCI-" + device.pci_bus_id.value_or("") : label(device.index, device.slice);
}

bool allows_several_slices(const Driver& driver) {
  return major_version(driver.version.value_or("")) >= 570;
}

Device* find_slice(Device& gpu, std::optional<int> gpu_instance, std::optional<int> compute_instance) {
  for (Device& one : gpu.slices) {
    if (one.slice && one.slice->gpu_instance == gpu_instance &&
        one.slice->compute_instance == compute_instance)
      return &one;
  }
  return nullptr;
}

bool share_memory(const Device& first, const Device& second) {
  return first.index == second.index && first.slice && second.slice && first.slice->gpu_instance &&
         first.slice->gpu_instance == second.slice->gpu_instance;
}

bool has_unified_name(const Device& device) {
  return name_has_any_of(device, {"GB10", "(nvgpu)", "Orin", "Thor", "Tegra"});
}

bool has_grace_name(const Device& device) {
  return name_has_any_of(device, {"GH200", "GB200", "GB300"});
}

bool has_cut_name(const Device& device) {
  return device.name && device.name->ends_with("...");
}

}  // namespace gpudibs
