#include "model/device_name.hpp"

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "model/machine.hpp"

namespace gpudibs {

std::optional<std::string> device_string(const Device& device) {
  if (!device.visibility.ordinal) return std::nullopt;
  if (device.vendor == Vendor::apple) return "mps";
  return (device.vendor == Vendor::intel ? "xpu:" : "cuda:") + std::to_string(*device.visibility.ordinal);
}

std::optional<DevicePolicy> policy_named(std::string_view device) {
  const std::string name = text::lower(text::trim(device));
  std::string_view number = name;
  const std::string_view kind = text::take_until(number, ':');
  const std::optional<int> idx = text::to_integer(number);
  if (kind != name && idx.value_or(-1) < 0) return std::nullopt;
  if (kind == "cpu") return DevicePolicy{.gpu = false};
  if (kind == "mps") return DevicePolicy{.idx = idx.value_or(0)};
  if (kind != "gpu" && kind != "cuda" && kind != "xpu") return std::nullopt;
  return DevicePolicy{.idx = idx, .xpu = kind == "xpu"};
}

DevicePolicy parse_device_policy(std::string_view device) {
  if (const std::optional<DevicePolicy> policy = policy_named(device)) return *policy;
  throw InputError(text::quote(device) + " is not a device", "Write cpu, gpu, gpu:N, cuda:N, xpu:N or mps");
}

std::string to_string(const DevicePolicy& policy) {
  if (!policy.gpu) return "cpu";
  const int idx = policy.idx.value_or(-1);
  return (policy.xpu ? "xpu" : "gpu") + (idx < 0 ? "" : ':' + std::to_string(idx));
}

std::vector<const Device*> numbered_for(const DevicePolicy& policy, const Machine& machine) {
  return policy.xpu ? by_ordinal(machine, Vendor::intel) : by_ordinal(machine);
}

}  // namespace gpudibs
