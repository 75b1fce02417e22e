#include "packages/fault.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/version.hpp"
#include "packages/known/known.hpp"

namespace gpudibs::packages {

bool is_framework(const Distribution& distribution) {
  return std::ranges::any_of(distribution.modules,
                             [](const std::string& module) { return known_package(module).is_framework(); });
}

Fault fault_of(const PythonEnvironment& environment, const Pin& pin) {
  const Distribution* provider = environment.find_any_build(pin.requirement.name);
  Requirement wanted{pin.requirement.name, public_version(pin.requirement.specifier), pin.requirement.extras};
  const std::string demand = text::format("{} requires {}", environment.describe(*pin.by), wanted.text());
  if (provider == nullptr && pin.requirement.is_url) return {demand + " from a URL, and it is not installed"};
  if (provider == nullptr) return {demand + ", which is not installed", {{.install = {wanted}}}};

  Fault fault{text::format("{}, and {} is installed", demand, environment.describe(*provider))};
  wanted.name = provider->name;
  if (is_framework(*pin.by) || !is_framework(*provider)) fault.fixes.push_back({.install = {wanted}});
  // Or the asking package moves, and the installer looks for a release of it that allows the other. The
  // installer sees an optional requirement only under its extra, which is used if it names just the provider.
  const bool has_own_extra = std::ranges::count(pin.requirement.under, provider->name) > 0;
  if (is_framework(*pin.by) || (pin.requirement.is_optional() && !has_own_extra)) return fault;
  const bool wants_newer = overlap(wanted.specifier, '>' + provider->version);
  Requirement asker{pin.by->name, (wants_newer ? '<' : '>') + public_version(pin.by->version)};
  if (has_own_extra) asker.extras = {provider->name};
  fault.fixes.push_back({.install = {asker, {provider->name, "==" + public_version(provider->version)}}});
  return fault;
}

}  // namespace gpudibs::packages
