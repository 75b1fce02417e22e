#include "fit/filter.hpp"

#include <algorithm>
#include <memory>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "fit/gpu_code.hpp"
#include "model/machine.hpp"
#include "platform/memo.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"

namespace gpudibs {
namespace {

using Reasons = decltype(Misfits::reasons);

std::optional<std::string> why_wont_run(const std::string& name, const binary::Target& target,
                                        const Machine& machine, const Device& gpu,
                                        std::optional<int> release) {
  const Machine alone{.origin = machine.origin, .driver = machine.driver, .devices = {gpu}};
  if (const std::optional<Problem> problem = lacks_gpu_support(target, alone)) return to_string(*problem);
  const Judgement judgement = judge_on(target, gpu, release);
  if (judgement.fit != Fit::wont_run) return std::nullopt;
  return text::format("{} won't run there: {}", text::printable(platform::base_name(name)),
                      judgement.with_remedy());
}

Reasons reasons_against(const std::string& name, const Machine& machine, const Options& options) {
  const std::vector<const Device*> gpus = visible_candidates(machine);
  std::string epoch = machine.driver.version.value_or("");
  for (const Device* gpu : gpus) epoch += text::format(" {}{}", key_of(*gpu), gpu->problems.size());
  const std::string key = text::format("{}\n{}", name, options.python.value_or(""));
  auto& memo = platform::Memo<Reasons>::instance();
  if (std::optional<Reasons> known = memo.find(epoch, key)) return *known;

  Reasons reasons;
  const binary::Target target = read_files_in_use(name, options);
  const std::optional<int> release = loadable_release(machine);
  for (const Device* gpu : gpus) {
    if (const auto why = why_wont_run(name, target, machine, *gpu, release)) reasons[key_of(*gpu)] = *why;
  }
  if (machine.origin == Origin::live) memo.keep(epoch, key, reasons);
  return reasons;
}

/// A framework that can use none of the GPUs counts only if no other can use one, since jax's users often
/// import a CPU-only torch for its data loaders.
Reasons reasons_of_imported(const std::vector<std::string>& names, const Machine& machine,
                            const Options& options) {
  Reasons of_users;
  Reasons of_others;
  bool has_user = false;
  for (const std::string& name : names) {
    try {
      Reasons reasons = reasons_against(name, machine, options);
      const bool is_user = reasons.size() < visible_candidates(machine).size();
      has_user = has_user || is_user;
      (is_user ? of_users : of_others).merge(reasons);
    } catch (const InputError&) {
      has_user = true;  // its files can't be read, so nothing is known against it
    }
  }
  return has_user ? of_users : of_others;
}

}  // namespace

BinaryFilter binary_filter(const Request& request, const Options& options) {
  if (request.binaries.empty()) return nullptr;
  struct Known {
    std::vector<std::pair<std::string, binary::Target>> targets;
    std::optional<std::optional<int>> release;  // the driver's CUDA release, looked up on first use
  };
  const auto known = std::make_shared<Known>();
  for (const std::string& name : request.binaries)
    known->targets.emplace_back(name, read_files_in_use(name, options));
  return [known](const Machine& machine, const Device& gpu) -> std::optional<std::string> {
    if (!known->release) known->release = loadable_release(machine);
    for (const auto& [name, target] : known->targets) {
      if (auto why = why_wont_run(name, target, machine, gpu, known->release.value_or(std::nullopt)))
        return why;
    }
    return std::nullopt;
  };
}

std::optional<std::string> Misfits::why(const Device& gpu) const {
  const auto found = reasons.find(key_of(gpu));
  return found == reasons.end() ? std::nullopt : std::optional(found->second);
}

// Most laptops have Intel's graphics, whether or not anybody means to compute on them.
bool Misfits::forbid(const Device& gpu) const {
  return why(gpu) && (is_required || (gpu.vendor == Vendor::intel && gpu.hardware.integrated));
}

Misfits find_misfits(const Workload& workload, const Machine& machine, const Options& options) {
  if (visible_candidates(machine).empty() || platform::why_unavailable(platform::Ability::binary_checks))
    return {};
  if (workload.required.empty()) return {reasons_of_imported(workload.imported, machine, options)};
  Misfits misfits{.is_required = true};
  for (const std::string& name : workload.required)
    misfits.reasons.merge(reasons_against(name, machine, options));
  return misfits;
}

}  // namespace gpudibs
