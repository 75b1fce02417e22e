#include "probe/grants.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "model/request.hpp"
#include "platform/environment.hpp"
#include "platform/file.hpp"
#include "vendors/backend.hpp"

namespace gpudibs {
namespace {

struct SchedulerGrant {
  std::string setting;  ///< the scheduler's variable as `NAME=value`, for messages
  std::vector<std::string> ids{};
};

/// The grants in Grid Engine's SGE_HGR_ variables. Sites name the GPU resource freely, so several may match.
std::vector<SchedulerGrant> grid_engine_grants() {
  std::vector<SchedulerGrant> grants;
  for (const std::string& name : platform::variables_starting_with("SGE_HGR_")) {
    const std::string resource = text::lower(name);
    if (!text::contains(resource, "gpu") || text::contains(resource, "mem")) continue;
    const std::string value = platform::get_env(name.c_str()).value_or("");
    const std::vector<std::string_view> ids = text::words(value, " ,");
    grants.push_back({describe_mask(text::printable(name), value), {ids.begin(), ids.end()}});
  }
  return grants;
}

/// Torque's grant on this host. Its PBS_GPUFILE has a line such as `node7-gpu2` for each GPU of the job.
std::optional<SchedulerGrant> torque_grant() {
  const std::optional<std::string> path = platform::get_nonempty_env("PBS_GPUFILE");
  if (!path) return std::nullopt;
  SchedulerGrant grant{describe_mask("PBS_GPUFILE", *path)};
  const std::string content = text::lower(platform::read_file(*path).value_or(""));
  const std::string here = text::lower(platform::host_name());
  for (const std::string_view line : text::words(content)) {
    const std::size_t dash = line.rfind("-gpu");
    if (dash != std::string_view::npos && line.substr(0, std::min(dash, line.find('.'))) == here)
      grant.ids.emplace_back(line.substr(dash + 1));
  }
  return grant;
}

/// The number in a scheduler's id for a GPU, which is written `2`, `gpu2` or `GPU2`.
std::optional<int> number_in_id(std::string_view id) {
  if (text::lower(id).starts_with("gpu")) id.remove_prefix(3);
  return id.starts_with('-') ? std::nullopt : text::to_integer(id);
}

/// The indices of the GPUs that a scheduler's grant names. Empty if the grant is ambiguous.
std::set<int> granted_indices(const SchedulerGrant& grant, const std::vector<const Device*>& gpus) {
  const std::set<std::string> ids(grant.ids.begin(), grant.ids.end());
  std::set<int> indices;
  // A grant of as many GPUs as we can open means all of them: a device cgroup has confined this process and
  // renumbered them from 0. Grid Engine may give only an amount, such as `2.000000`.
  const bool all_by_id = ids.size() == gpus.size() && std::ranges::all_of(ids, [](const std::string& id) {
                           return number_in_id(id).has_value();
                         });
  const bool all_by_amount = ids.size() == 1 && text::contains(*ids.begin(), ".") &&
                             text::to_decimal(*ids.begin()) == static_cast<double>(gpus.size());
  if (all_by_id || all_by_amount) {
    for (const Device* gpu : gpus) indices.insert(gpu->index);
    return indices;
  }
  for (const std::string& id : ids) {
    const auto is_named = [&](const Device* gpu) {
      return is_uuid_entry(id) ? names_device(id, *gpu) : number_in_id(id) == gpu->index;
    };
    if (std::ranges::count_if(gpus, is_named) != 1) return {};
    indices.insert((*std::ranges::find_if(gpus, is_named))->index);
  }
  return indices;
}

void hide_all_but(Machine& machine, const std::set<int>& indices) {
  for (Device& gpu : machine.devices) {
    if (indices.contains(gpu.index)) continue;
    gpu.visibility = {.visible = false};
    for (Device& slice : gpu.slices) slice.visibility = gpu.visibility;
  }
}

}  // namespace

void apply_scheduler_grant(ProbeResult& result) {
  Machine& machine = result.machine;
  if (machine.origin != Origin::live || machine.mask) return;
  std::vector<SchedulerGrant> grants = grid_engine_grants();
  if (std::optional<SchedulerGrant> grant = torque_grant()) grants.push_back(std::move(*grant));
  std::vector<const Device*> gpus;
  for (const Device& gpu : machine.devices) {
    if (gpu.visibility.visible && gpu.vendor == machine.devices.front().vendor) gpus.push_back(&gpu);
  }
  if (grants.empty() || gpus.empty()) return;

  std::set<std::set<int>> readings;
  std::vector<std::string> settings;
  std::string plain_setting;
  for (const SchedulerGrant& grant : grants) {
    settings.push_back(grant.setting);
    const std::set<int> indices = granted_indices(grant, gpus);
    if (!indices.empty() && readings.insert(indices).second) plain_setting = grant.setting;
  }
  if (readings.size() == 1) {
    machine.mask = plain_setting;
    hide_all_but(machine, *readings.begin());
    return;
  }
  result.warn(Warning::Area::mask, {text::format("the scheduler's grant ({}) does not plainly name GPUs of "
                                                 "this machine, so a pick may take another job's",
                                                 text::join(settings, " ")),
                                    "Set CUDA_VISIBLE_DEVICES to the GPUs that this job was granted"});
}

}  // namespace gpudibs
