#include "packages/pins.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "base/strings.hpp"
#include "base/version.hpp"

namespace gpudibs::packages {

std::vector<Pin> pins_from(const PythonEnvironment& environment, const Distributions& roots,
                           bool all_extras) {
  using Wanted = std::pair<const Distribution*, std::string>;  // a package, and one of its extras or none
  std::deque<Wanted> queue;
  std::set<Wanted> seen;
  const auto want = [&](const Distribution* package, const std::string& extra) {
    if (package != nullptr && seen.emplace(package, extra).second) queue.emplace_back(package, extra);
  };
  for (const Distribution* root : roots) want(root, "");
  std::vector<Pin> pins;
  for (; !queue.empty(); queue.pop_front()) {
    const Wanted& wanted = queue.front();
    for (const Requirement& requirement : wanted.first->requirements) {
      const bool applies = wanted.second.empty() ? all_extras || !requirement.is_optional()
                                                 : std::ranges::count(requirement.under, wanted.second) > 0;
      if (!applies) continue;
      pins.push_back({wanted.first, requirement});
      const Distribution* required = environment.find_any_build(requirement.name);
      want(required, "");
      for (const std::string& extra : requirement.extras) want(required, extra);
    }
  }
  return pins;
}

Distributions with_requirements(const PythonEnvironment& environment, Distributions roots, bool all_extras) {
  for (const Pin& pin : pins_from(environment, roots, all_extras)) {
    const Distribution* required = environment.find_any_build(pin.requirement.name);
    if (std::ranges::count(roots, required) == 0) roots.push_back(required);
  }
  std::erase(roots, nullptr);
  return roots;
}

Distributions importable(const PythonEnvironment& environment) {
  Distributions found;
  for (const Distribution& one : environment.distributions()) {
    if (!one.folder.empty() && environment.find(one.name) == &one) found.push_back(&one);
  }
  return found;
}

std::optional<Pin> find_pin(const Distributions& askers, std::string_view name) {
  std::optional<Pin> best;
  const auto weight = [](const Requirement& one) {
    return std::pair(one.is_exact(), !one.specifier.empty());
  };
  for (const Distribution* asker : askers) {
    for (const Requirement& requirement : asker->requirements) {
      if (requirement.name == name && (!best || weight(requirement) > weight(best->requirement)))
        best = Pin{asker, requirement};
    }
  }
  return best;
}

bool is_broken(const PythonEnvironment& environment, const Pin& pin) {
  const Distribution* installed = environment.find_any_build(pin.requirement.name);
  return pin.by->installer != "conda" &&
         (installed == nullptr || !satisfies(installed->version, pin.requirement.specifier));
}

std::optional<Pin> broken_pin(const PythonEnvironment& environment, const Distribution& asker,
                              const Distribution& provider) {
  const auto last_bound = [](const Requirement& one) {
    const std::vector<std::string_view> bounds = text::words(one.specifier, ",=!<>~");
    return version_numbers(bounds.empty() ? "" : bounds.back());
  };
  std::optional<Pin> optional;
  bool is_allowed = false;
  for (const Requirement& requirement : asker.requirements) {
    if (environment.find_any_build(requirement.name) != &provider) continue;
    Pin pin{&asker, requirement};
    if (!is_broken(environment, pin)) {
      is_allowed = true;
    } else if (!requirement.is_optional()) {
      return pin;
    } else if (!optional || last_bound(requirement) > last_bound(optional->requirement)) {
      optional = pin;  // extras for testing may pin older versions than the ones for users
    }
  }
  return is_allowed ? std::nullopt : optional;
}

}  // namespace gpudibs::packages
