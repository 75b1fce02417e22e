// Tells the formats apart, and applies the rules that they share.

#include <algorithm>
#include <set>
#include <utility>

#include "base/format.hpp"
#include "gpudibs/probe.hpp"
#include "model/machine.hpp"
#include "probe/saved/formats.hpp"
#include "vendors/unified.hpp"

namespace gpudibs {
namespace saved {

InputError cut_off(std::string_view where, std::string_view command) {
  return InputError{text::format("the file is cut off {}. Save all the output of `{}`", where, command)};
}

void check_device_count(std::size_t count) {
  if (count > max_devices)
    throw InputError(text::format("it has more than {} devices, the limit", max_devices));
}

void check_depth(int depth) {
  constexpr int limit = 64;
  if (depth > limit) throw InputError(text::format("it nests deeper than {} levels, the limit", limit));
}

}  // namespace saved

namespace {

bool starts_snapshot(std::string_view rest) {
  return rest.starts_with('{') && text::trim(rest.substr(1, 200)).starts_with('"');
}

/// Prompts, dates, titles and banners can stand above the data.
Machine read_any_format(std::string_view content, const std::set<int>& lost) {
  std::string_view rest = content;
  while (!rest.empty()) {
    const std::string_view from_here = rest;
    const std::string_view line = text::trim(text::take_until(rest, '\n'));
    if (line.empty()) continue;
    const std::string_view data = from_here.substr(static_cast<std::size_t>(line.data() - from_here.data()));
    if (starts_snapshot(data)) return saved::read_snapshot(data);
    if (line.starts_with("<?xml") || line.starts_with("<nvidia_smi_log")) return saved::read_xml(data, lost);
    if (saved::is_table_banner(line)) return saved::read_table(data);
    if (saved::is_csv_header(line)) return saved::read_csv(from_here);
  }
  return saved::explain_unreadable(content);
}

/// Each once, though a log repeats them for each sample.
std::set<std::string_view> lost_gpu_lines(std::string_view content) {
  std::set<std::string_view> lines;
  while (!content.empty()) {
    const std::string_view line = text::trim(text::take_until(content, '\n'));
    if (saved::is_lost_gpu_line(line)) lines.insert(line);
    saved::check_device_count(lines.size());
  }
  return lines;
}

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

/// UUIDs reach masks, shells and claim records, so they hold nothing that means something there.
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
    throw InputError(
        text::format("two devices have the UUID {}. Give each its own, or none", text::quote(*device.uuid)));
  }
}

/// XML gives a slice no UUID, but CUDA takes this older name too.
std::optional<std::string> older_name_of(const Slice& part, const std::optional<std::string>& gpu) {
  if (!gpu || !part.gpu_instance || !part.compute_instance) return std::nullopt;
  return text::format("MIG-{}/{}/{}", *gpu, *part.gpu_instance, *part.compute_instance);
}

void finish(Machine& machine) {
  std::ranges::stable_sort(machine.devices, {}, &Device::index);
  std::set<std::string> uuids;
  std::set<std::string> labels;
  const auto finish_device = [&](Device& device) {
    if (device.index < 0 || std::cmp_greater_equal(device.index, max_devices)) {
      throw InputError(
          text::format("the index {} is outside the limit of {} devices", device.index, max_devices));
    }
    if (!labels.insert(title(device)).second) throw InputError(title(device) + " is listed twice");
    saved::check_device_count(labels.size());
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

}  // namespace

Machine parse_machine(std::string_view content) {
  const std::string plain = text::plain_text(text::decode_file(content));
  const std::set<std::string_view> complaints = lost_gpu_lines(plain);
  std::set<int> lost;
  for (const std::string_view line : complaints) lost.insert(saved::lost_gpu_index(line).value_or(-1));
  Machine machine = read_any_format(plain, lost);
  for (const std::string_view line : complaints) saved::add_lost_gpu(machine, line);
  finish(machine);
  return machine;
}

}  // namespace gpudibs
