#include "model/saved_machine.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/format.hpp"
#include "model/machine.hpp"

namespace gpudibs {
namespace {

void complete_memory(Device& device) {
  Memory& memory = device.memory;
  if (memory.total == 0U) memory = {.unified = memory.unified};
  if (!memory.total && !device.mig && device.problems.empty() && has_unified_name(device))
    memory.unified = true;
  const std::optional<Bytes> usable = memory.usable();
  if (usable && memory.used && !memory.free) memory.free = minus(*usable, *memory.used);
  if (usable && memory.free && !memory.used) memory.used = minus(*usable, *memory.free);
  if (!usable && memory.used && memory.free)
    memory.total = *memory.used + *memory.free + memory.reserved.value_or(0);
}

/// Throws InputError for a UUID that is already in `seen`, or that would be unsafe to put in
/// CUDA_VISIBLE_DEVICES, a shell command or a claim file.
void check_uuid(const Device& device, std::set<std::string>& seen) {
  if (!device.uuid) return;
  const auto harmless = [](char c) {
    return text::is_digit(c) || text::is_letter(c) || text::contains("-_./", {&c, 1}) ||
           static_cast<unsigned char>(c) > 0x7F;
  };
  if (device.uuid->empty() || device.uuid->size() > 128 || !std::ranges::all_of(*device.uuid, harmless)) {
    throw InputError(
        text::format("{} has the UUID {}, which is not one", title(device), text::quote(*device.uuid)));
  }
  if (!seen.insert(*device.uuid).second) {
    throw InputError("two devices have the UUID " + text::quote(*device.uuid), "Give each its own, or none");
  }
}

/// A MIG slice's name in the form `MIG-gpu/gi/ci`, which CUDA accepts. nvidia-smi's XML has no UUID for a
/// slice.
std::optional<std::string> older_name_of(const Slice& part, const std::optional<std::string>& gpu) {
  if (!gpu || !part.gpu_instance || !part.compute_instance) return std::nullopt;
  return text::format("MIG-{}/{}/{}", *gpu, *part.gpu_instance, *part.compute_instance);
}

}  // namespace

InputError cut_off(std::string_view where, std::string_view command) {
  return InputError{text::format("the file is cut off {}", where),
                    text::format("Save all the output of `{}`", command)};
}

void check_device_count(std::size_t count) {
  if (count > max_devices)
    throw InputError(text::format("it has more than {} devices, the limit", max_devices));
}

void check_depth(int depth) {
  constexpr int limit = 64;
  if (depth > limit) throw InputError(text::format("it nests deeper than {} levels, the limit", limit));
}

void finish_saved_machine(Machine& machine) {
  std::ranges::stable_sort(machine.devices, {}, &Device::index);
  std::set<std::string> uuids;
  std::set<std::string> labels;
  const auto finish_device = [&](Device& device) {
    if (device.index < 0 || std::cmp_greater_equal(device.index, max_devices)) {
      throw InputError(
          text::format("the index {} is outside the limit of {} devices", device.index, max_devices));
    }
    if (!labels.insert(title(device)).second) throw InputError(title(device) + " is listed twice");
    check_device_count(labels.size());
    check_uuid(device, uuids);
    complete_memory(device);
  };
  for (Device& gpu : machine.devices) {
    gpu.mig = gpu.mig || !gpu.slices.empty();
    finish_device(gpu);
    for (Device& slice : gpu.slices) {
      slice.index = gpu.index;
      if (!slice.uuid) slice.uuid = older_name_of(slice.slice.value_or(Slice()), gpu.uuid);
      finish_device(slice);
    }
  }
  machine.origin = Origin::saved;
  if (machine.devices.empty()) machine.absent = "the saved machine has none";
}

}  // namespace gpudibs
