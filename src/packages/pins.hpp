#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "packages/environment.hpp"

// What the installed Python packages require of each other.
namespace gpudibs::packages {

/// A requirement on some package, and the installed package that declares the requirement.
struct Pin {
  const Distribution* by;
  Requirement requirement;
};

/// The requirements of `roots`, and of all that those require in turn, with the extras that they ask for.
/// With `all_extras`, every optional requirement counts too. Null roots are skipped.
std::vector<Pin> pins_from(const PythonEnvironment& environment, const Distributions& roots,
                           bool all_extras = false);

/// `roots`, followed by every installed package that `pins_from` leads to.
Distributions with_requirements(const PythonEnvironment& environment, Distributions roots,
                                bool all_extras = false);

/// The installed Python packages, without those that an earlier one of the same name hides.
Distributions importable(const PythonEnvironment& environment);

/// The strictest requirement that any of `askers` has on `name`: an exact version beats a range.
std::optional<Pin> find_pin(const Distributions& askers, std::string_view name);

/// Whether the required package is absent, or has a version that the pin does not allow. A pin of one of
/// conda's packages is never broken, since conda goes by requirements of its own.
bool is_broken(const PythonEnvironment& environment, const Pin& pin);

/// The broken pin that `asker` has on `provider`, if any. An optional requirement counts only if `asker` has
/// no requirement at all that allows the installed version.
std::optional<Pin> broken_pin(const PythonEnvironment& environment, const Distribution& asker,
                              const Distribution& provider);

}  // namespace gpudibs::packages
