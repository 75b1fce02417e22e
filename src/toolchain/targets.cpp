#include "toolchain/targets.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/unicode.hpp"
#include "base/version.hpp"
#include "cuda/architecture.hpp"
#include "gpudibs/errors.hpp"

namespace gpudibs {

std::string to_string(const BuildTarget& target) {
  if (!target.cubin) return to_string(target.architecture) + "-virtual";
  return to_string(target.architecture) + (target.ptx ? "+PTX" : "");
}

namespace toolchain {
namespace {

using Scope = Architecture::Scope;

// The names of GPU generations that TORCH_CUDA_ARCH_LIST accepts, and the targets that each stands for.
constexpr auto generations = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"kepler", "3.5+ptx"},
    {"kepler+tesla", "3.7"},
    {"maxwell", "5.0 5.2+ptx"},
    {"maxwell+tegra", "5.3"},
    {"pascal", "6.0 6.1+ptx"},
    {"volta", "7.0+ptx"},
    {"volta+tegra", "7.2"},
    {"turing", "7.5+ptx"},
    {"ampere", "8.0 8.6+ptx"},
    {"ampere+tegra", "8.7"},
    {"ada", "8.9+ptx"},
    {"hopper", "9.0+ptx"},
    {"blackwell", "10.0 10.3 12.0 12.1+ptx"},
    {"blackwell+tegra", "11.0"},
    {"rubin", "10.7+ptx"},
});

bool take_ending(std::string_view& word, std::string_view ending) {
  const bool found = word.ends_with(ending);
  if (found) word.remove_suffix(ending.size());
  return found;
}

BuildTarget parse_target(std::string_view whole, bool cmake) {
  std::string_view word = whole;
  const bool only_ptx = take_ending(word, "-virtual");
  const bool ptx = only_ptx || take_ending(word, "+ptx") || (!take_ending(word, "-real") && cmake);
  const std::optional<Architecture> architecture = parse_architecture(word);
  const int first_major = architecture && architecture->scope == Scope::family ? 10 : 9;
  if (architecture && (architecture->scope == Scope::plain || architecture->capability.major >= first_major))
    return {*architecture, !only_ptx, ptx};
  throw InputError(text::quote(whole) + " is not an architecture",
                   cmake ? "Write a list like 80-real;90a;120" : "Write a list like 8.0;9.0a;12.0+PTX");
}

/// Sorts targets, and merges those for the same architecture into one.
Targets merged(const Targets& targets) {
  std::map<Architecture, BuildTarget> unique;
  for (const BuildTarget& target : targets) {
    BuildTarget& kept = unique.try_emplace(target.architecture, target).first->second;
    kept = {target.architecture, kept.cubin || target.cubin, kept.ptx || target.ptx};
  }
  return transformed(unique, [](const auto& one) { return one.second; });
}

void use_toolkits_name(Architecture& architecture, const Toolkit& toolkit,
                       std::vector<std::string>& warnings) {
  const auto known =
      std::ranges::find(toolkit.capabilities, current_name(architecture.capability), current_name);
  if (known == toolkit.capabilities.end() || *known == architecture.capability) return;
  warnings.push_back(text::format("what is {} elsewhere is called {} in CUDA {}, so it gets that",
                                  to_string(architecture.capability), to_string(*known), toolkit.version));
  architecture.capability = *known;
}

}  // namespace

TargetList parse_targets(std::string_view list, bool cmake) {
  const std::string lowered = text::lower(text::trim(list));
  if (lowered == "all") return {TargetList::Kind::all};
  if (lowered == "all-major" || lowered == "common") return {TargetList::Kind::all_major};
  TargetList result;
  if (lowered == "native" || lowered == "off") return result;
  for (const std::string_view word : text::words(lowered, ";, \t")) {
    const auto* const named = std::ranges::find(generations, word, [](const auto& one) { return one.first; });
    for (const std::string_view part : text::words(named == generations.end() ? word : named->second))
      result.listed.push_back(parse_target(part, cmake));
    result.kind = TargetList::Kind::listed;
  }
  return result;
}

Targets default_targets(const Toolkit& toolkit, bool every_minor) {
  std::vector<Capability> wanted;
  for (const Capability& capability : toolkit.capabilities) {
    if (every_minor || wanted.empty() || wanted.back().major != capability.major)
      wanted.push_back(capability);
  }
  return targets_for_gpus(wanted);
}

Targets targets_for_gpus(const std::vector<Capability>& gpus) {
  Targets targets;
  for (const Capability& capability : gpus) targets.push_back({{capability}});
  targets = merged(targets);
  if (!targets.empty()) targets.back().ptx = true;
  return targets;
}

Targets within_toolkit(const Targets& wanted, const Toolkit& toolkit, std::vector<std::string>& warnings) {
  const bool has_families = satisfies(toolkit.version, ">=12.9");
  Targets targets;
  for (BuildTarget target : wanted) {
    use_toolkits_name(target.architecture, toolkit, warnings);
    const Capability capability = target.architecture.capability;
    const auto beyond = std::ranges::upper_bound(toolkit.capabilities, capability);
    const std::string cannot =
        text::format("CUDA {} can't build for {}", toolkit.version, to_string(target.architecture));
    if (beyond == toolkit.capabilities.begin()) {
      warnings.push_back(cannot + ", which needs an older toolkit");
    } else if (*(beyond - 1) == capability && (target.architecture.scope != Scope::family || has_families)) {
      targets.push_back(target);
    } else {
      targets.push_back({{*(beyond - 1)}, true, true});
      warnings.push_back(text::format("{}, so it gets {}", cannot, to_string(targets.back())));
    }
  }
  return merged(targets);
}

}  // namespace toolchain
}  // namespace gpudibs
