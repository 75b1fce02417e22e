#include "trial/explain.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "packages/damage.hpp"
#include "packages/known/known.hpp"
#include "packages/remedy.hpp"
#include "platform/path.hpp"

namespace gpudibs::trial {
namespace {

using packages::Distribution;
using packages::Distributions;
using packages::Fault;
using packages::Fix;
using packages::Pin;
using packages::PythonEnvironment;
using packages::Requirement;

std::string top_of(const std::string& module) {
  return module.substr(0, module.find('.'));
}

/// A requirement that explains the failure: one between the two packages that clash, or one that the message
/// spells out, or else any broken one of a package whose code was running.
std::optional<Pin> pin_behind(const PythonEnvironment& environment, const Failure& failure,
                              const Clash& clash) {
  if (clash.asker == nullptr || failure.is_systems) return std::nullopt;
  for (const Requirement& stated : packages::requirements_in_message(failure.all_text())) {
    const Distribution* named = environment.find_any_build(stated.name);
    if (named != nullptr && named != clash.asker && !stated.is_exact() &&
        !satisfies(named->version, stated.specifier))
      return Pin{clash.asker, stated};
  }
  const Distributions running = packages_in(environment, failure);
  if (clash.provider != nullptr) {
    if (std::optional<Pin> pin = broken_pin(environment, *clash.asker, *clash.provider)) return pin;
  }
  const auto is_party = [&](const Distribution* one) { return one == clash.asker || one == clash.provider; };
  Distributions roots = running;
  roots.push_back(clash.provider);
  for (const Pin& pin : pins_from(environment, roots)) {
    const Distribution* target = environment.find_any_build(pin.requirement.name);
    if (target == nullptr || !is_broken(environment, pin)) continue;
    if (is_party(target) || (clash.provider == nullptr && pin.by == clash.asker)) return pin;
  }
  return std::nullopt;
}

/// Whether a requirement's name looks like that of the package which has `module`, as PyYAML does for yaml.
bool is_named_for(const Requirement& requirement, const std::string& module) {
  const std::string name = packages::normalise(module);
  return requirement.name == name || requirement.name == "py" + name || requirement.name == "python-" + name;
}

/// The fix that installs a package whose requirements are unknown. It may ask for `tensorflow` where
/// `tensorflow-cpu` is installed, so that name is held to the same version.
Fix install_unknown(const PythonEnvironment& environment, const std::string& name) {
  Fix fix{.install = {{name}}};
  for (const packages::KnownPackage* known : packages::known_packages()) {
    const Distribution* build = environment.find_any_build(known->module);
    if (build != nullptr && build->name != known->module)
      fix.install.push_back({std::string(known->module), "==" + public_version(build->version)});
  }
  return fix;
}

/// What to install for a module that no installed package has. A name is never guessed from the module's,
/// since anybody can register one on PyPI.
Fault absent_module(const PythonEnvironment& environment, const Failure& failure,
                    const Distributions& running) {
  const std::string top = top_of(failure.missing_module);
  std::vector<Pin> unmet = pins_from(environment, running);
  std::erase_if(unmet,
                [&](const Pin& pin) { return environment.find_any_build(pin.requirement.name) != nullptr; });
  for (const Pin& pin : unmet) {
    if (is_named_for(pin.requirement, failure.missing_module) || is_named_for(pin.requirement, top))
      return fault_of(environment, pin);
  }
  Fault fault{"no installed package has it"};
  if (const std::optional<Requirement> supplier = packages::supplier_of(top)) {
    const Distribution* installed = environment.find(supplier->name);
    if (installed != nullptr) fault.cause = environment.describe(*installed) + " no longer has it";
    fault.fixes = {{.install = {*supplier}}};
    return fault;
  }
  const std::string message = failure.all_text();
  const std::vector<std::string_view> advised =
      text::words(text::line_after(message, "pip install "), " `'\".");
  if (!advised.empty() && is_named_for({packages::normalise(advised.front())}, top))
    return {fault.cause, {install_unknown(environment, packages::normalise(advised.front()))}};
  Distributions declarers = running;
  std::ranges::copy(importable(environment), std::back_inserter(declarers));
  for (const Distribution* one : declarers) {
    const auto declared = std::ranges::find_if(
        one->requirements, [&](const Requirement& wanted) { return is_named_for(wanted, top); });
    if (declared == one->requirements.end() || declared->is_url ||
        environment.find_any_build(declared->name) != nullptr)
      continue;
    const bool is_own = std::ranges::count(running, one) > 0;
    return {fault.cause, {{.install = {{declared->name, is_own ? declared->specifier : ""}}}}};
  }
  // A package's name may be nothing like its module's, as with pillow and PIL.
  Fix fix{.note = "; that mends it only if the module is among what it installs"};
  for (const Pin& pin : unmet) {
    if (pin.by == unmet.front().by && !pin.requirement.is_url)
      fix.install.push_back({pin.requirement.name, pin.requirement.specifier, pin.requirement.extras});
  }
  if (fix.install.empty()) return fault;
  return {text::format("{}, and {}", fault.cause, fault_of(environment, unmet.front()).cause), {fix}};
}

/// The release in which the provider says that it removed something: 2.0 for "was removed in NumPy 2.0".
std::optional<std::string> release_that_removed(const Failure& failure, const Distribution& provider) {
  const std::string message = text::lower(failure.message);
  std::vector<std::string_view> words = text::words(text::line_after(message, "removed in "), " ,");
  words.resize(std::min<std::size_t>(words.size(), 4));
  for (std::string_view word : words) {
    if (word.starts_with('v')) word.remove_prefix(1);
    while (word.ends_with('.')) word.remove_suffix(1);
    if (major_version(word) && satisfies(provider.version, text::format(">={}", word)))
      return std::string(word);
  }
  return std::nullopt;
}

/// Whether the provider may be too old for the asker, and not too new, and may move without harm.
bool may_be_too_old(const PythonEnvironment& environment, const Failure& failure, const Clash& clash) {
  const Distribution& provider = *clash.provider;
  const bool extends_torch =
      !provider.binaries.empty() && packages::known_package(provider.name).host_cuda_digits > 0;
  if (is_framework(provider) || extends_torch ||
      text::contains_any(text::lower(failure.message), {"removed", "deprecated"}))
    return false;
  // An asker that was written for an earlier major version of the provider is the older of the two.
  const std::optional<Pin> pin = packages::find_pin({clash.asker}, provider.name);
  const std::optional<int> floor =
      pin ? major_version(text::line_after(pin->requirement.specifier, ">=")) : std::nullopt;
  return !(floor && floor < major_version(provider.version)) && may_be_upgraded(environment, provider);
}

/// The fixes for two packages that clash although their pins allow each other.
std::vector<Fix> fixes_without_pins(const PythonEnvironment& environment, const Failure& failure,
                                    const Clash& clash) {
  if (clash.asker == nullptr || !failure.is_exception || failure.is_systems) return {};
  if (clash.provider == nullptr)
    return clash.is_with_python && !is_framework(*clash.asker) ? std::vector{upgrade_of(*clash.asker)}
                                                               : std::vector<Fix>();
  const Distribution& provider = *clash.provider;
  if (const auto release = release_that_removed(failure, provider); release && !is_framework(provider))
    return {{.install = {{provider.name, '<' + *release}}}};
  // torch keeps its public names, so an asker that misses one is newer than it, and an upgrade can't help.
  if (provider.name == packages::Host::name && failure.missing_module.empty()) return {};
  Fix fix = upgrade_of(*clash.asker);
  if (may_be_too_old(environment, failure, clash)) {
    // The provider works, so it stays within its major version, for the sake of all else that uses it.
    fix.install.push_back(
        {provider.name, text::format("<{}", major_version(provider.version).value_or(0) + 1)});
    fix.upgrade.push_back(provider.name);
  } else if (!is_framework(provider)) {
    fix.install.push_back({provider.name, "==" + public_version(provider.version)});
  }
  return {fix};
}

}  // namespace

std::optional<Fault> damage_behind(const PythonEnvironment& environment, const Failure& failure,
                                   const Clash& clash) {
  const auto because = [&](Fault fault) {
    fault.cause = text::format("{}; {}", describe_failure(environment, failure, clash), fault.cause);
    return fault;
  };
  std::string wanted = failure.missing_module;
  std::ranges::replace(wanted, '.', '/');
  for (const Distribution* one : importable(environment)) {
    const bool is_party = one == clash.asker || one == clash.provider;
    if (!is_party && !one->tops.contains(top_of(failure.missing_module))) continue;
    for (const packages::RecordedFile& file : environment.files_of(*one)) {
      const std::string_view name =
          std::string_view(file.path).substr(std::min(one->folder.size() + 1, file.path.size()));
      const bool is_wanted =
          !wanted.empty() && (name.starts_with(wanted + '.') || name == wanted + "/__init__.py");
      if ((is_wanted || name == import_name_of(*one) + "/__init__.py") && !platform::exists(file.path))
        return because(deleted(environment, {one, &file}));
    }
    if (const auto overwriting = is_party ? overwriting_in(environment, *one) : std::nullopt)
      return because(fault_of(environment, *overwriting, packages_in(environment, failure)));
  }
  return std::nullopt;
}

Fault explain(const PythonEnvironment& environment, const Failure& failure, const Clash& clash) {
  Fault fault;
  if (!failure.missing_module.empty() && owner_of_module(environment, failure.missing_module) == nullptr) {
    fault = absent_module(environment, failure, packages_in(environment, failure));
  } else if (const std::optional<Pin> pin = pin_behind(environment, failure, clash)) {
    fault = fault_of(environment, *pin);
  } else {
    fault.fixes = fixes_without_pins(environment, failure, clash);
    if (clash.provider != nullptr) {
      fault.cause = clash.asker == nullptr ? environment.describe(*clash.provider) + " is installed"
                                           : "it clashes with " + environment.describe(*clash.provider);
    } else if (!fault.fixes.empty()) {
      fault.cause = "it clashes with Python " + environment.python().version;
    }
  }
  if (failure.is_hang) fault.advice = "If it is only slow, raise GPUDIBS_IMPORT_TIMEOUT";
  fault.cause =
      describe_failure(environment, failure, clash) + (fault.cause.empty() ? "" : "; " + fault.cause);
  if (clash.asker != nullptr) fault.module = import_name_of(*clash.asker);
  return fault;
}

bool lacks_only_an_extra(const PythonEnvironment& environment, const Failure& failure) {
  // A package that turns the missing module into an error of another kind says that something else is wrong.
  const bool is_plain = failure.wrapper.empty() || failure.wrapper.starts_with("ImportError") ||
                        failure.wrapper.starts_with("ModuleNotFound");
  const auto is_absent = [&](const Pin& pin) {
    return environment.find_any_build(pin.requirement.name) == nullptr;
  };
  return is_plain && !failure.missing_module.empty() &&
         owner_of_module(environment, failure.missing_module) == nullptr &&
         std::ranges::none_of(pins_from(environment, packages_in(environment, failure)), is_absent);
}

}  // namespace gpudibs::trial
