#include "packages/remedy.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/version.hpp"
#include "packages/installer.hpp"
#include "packages/known/known.hpp"

namespace gpudibs::packages {
namespace {

template <class Value>
void add_new(std::vector<Value>& values, const std::vector<Value>& more) {
  for (const Value& value : more) {
    if (std::ranges::count(values, value) == 0) values.push_back(value);
  }
}

std::string both(const std::string& specifier, const std::string& other) {
  if (implies(specifier, other)) return specifier;
  return implies(other, specifier) ? other : specifier + ',' + other;
}

Fix joined(Fix fix, const Fix& more) {
  add_new(fix.commands, more.commands);
  add_new(fix.remove, more.remove);
  add_new(fix.restore, more.restore);
  add_new(fix.upgrade, more.upgrade);
  for (const Requirement& requirement : more.install) {
    const auto same = std::ranges::find(fix.install, requirement.name, &Requirement::name);
    if (same == fix.install.end()) {
      fix.install.push_back(requirement);
    } else {
      same->specifier = both(same->specifier, requirement.specifier);
      add_new(same->extras, requirement.extras);
    }
  }
  if (fix.backend.empty()) fix.backend = more.backend;
  if (!text::contains(fix.note, more.note)) fix.note += more.note;
  return fix;
}

/// Holds fixes against the pins of the installed packages.
class Planner {
 public:
  explicit Planner(const PythonEnvironment& environment)
      : environment_(environment), pins_(pins_from(environment, importable(environment))) {
    std::erase_if(pins_, [&](const Pin& pin) { return target_of(pin) == nullptr || !is_met(pin); });
  }

  /// The pins that hold now, and that `fix` would break.
  [[nodiscard]] std::vector<Pin> broken_by(const Fix& fix) const {
    std::vector<Pin> broken;
    std::ranges::copy_if(pins_, std::back_inserter(broken), [&](const Pin& pin) {
      return !changes(fix, *pin.by) &&
             !overlap(versions_after(fix, *target_of(pin)), pin.requirement.specifier);
    });
    return broken;
  }

  [[nodiscard]] bool is_safe(const Fix& fix) const {
    const auto is_possible = [](const Requirement& one) { return overlap(one.specifier, ""); };
    const auto is_restorable = [](const Distribution* one) { return can_be_restored(*one); };
    const auto is_undoable = [&](const std::string& twin) {
      return is_restorable(environment_.find_any_build(twin));
    };
    return std::ranges::all_of(fix.install, is_possible) && std::ranges::all_of(fix.restore, is_restorable) &&
           broken_by(fix).empty() && std::ranges::all_of(twins_of(fix), is_undoable);
  }

  /// `fix`, with the packages whose pins stand in its way moving too. A framework never moves for another.
  [[nodiscard]] Fix widened(const Fix& fix) const {
    Fix wider = fix;
    for (const Pin& pin : broken_by(fix)) {
      if (is_framework(*pin.by)) continue;
      const char direction = downgrades(fix, *target_of(pin)) ? '<' : '>';
      wider = joined(wider, {.install = {{pin.by->name, direction + public_version(pin.by->version)}}});
    }
    return wider;
  }

  [[nodiscard]] std::string describe(const Fix& fix) const {
    std::vector<std::string> older;
    for (const Distribution* package : named_in(fix)) {
      if (downgrades(fix, *package))
        older.push_back(text::format("{} from {}", package->name, package->version));
    }
    return text::format(
        "Run `{}`{}{}{}", command_for(environment_, fix, to_keep(fix), twins_of(fix)),
        older.empty() ? "" : ", which downgrades " + text::join(older, " and "), fix.note,
        fix.upgrade.empty() ? "" : "; that mends it only if there is a newer release that fits");
  }

 private:
  [[nodiscard]] const Distribution* target_of(const Pin& pin) const {
    return environment_.find_any_build(pin.requirement.name);
  }

  [[nodiscard]] bool is_met(const Pin& pin) const {
    return satisfies(target_of(pin)->version, pin.requirement.specifier);
  }

  /// The versions that `fix` allows for a package, as a specifier. Empty if it does not name the package.
  static std::string versions_after(const Fix& fix, const Distribution& package) {
    const auto named = std::ranges::find(fix.install, package.name, &Requirement::name);
    if (named == fix.install.end()) return "";
    const bool upgrades = std::ranges::count(fix.upgrade, package.name) > 0;
    return upgrades ? both(named->specifier, '>' + public_version(package.version)) : named->specifier;
  }

  static bool changes(const Fix& fix, const Distribution& package) {
    return std::ranges::count(fix.remove, &package) > 0 ||
           !satisfies(package.version, versions_after(fix, package));
  }

  static bool downgrades(const Fix& fix, const Distribution& package) {
    return !overlap(versions_after(fix, package), ">=" + package.version);
  }

  [[nodiscard]] Distributions named_in(const Fix& fix) const {
    Distributions named =
        transformed(fix.install, [&](const Requirement& one) { return environment_.find(one.name); });
    std::erase(named, nullptr);
    return named;
  }

  /// The packages to name at their present versions: the frameworks that the installer might move, and the
  /// packages that it would not look at, although they bound the version of something that it might move.
  [[nodiscard]] Distributions to_keep(const Fix& fix) const {
    const Distributions named = named_in(fix);
    // What a package that is not yet installed requires is unknown, except that NVIDIA's need no framework.
    const bool adds_package = std::ranges::any_of(fix.install, [&](const Requirement& one) {
      return environment_.find(one.name) == nullptr && !one.name.starts_with("nvidia-");
    });
    const auto is_in = [](const Distributions& list, const Distribution* one) {
      return std::ranges::count(list, one) > 0;
    };
    const auto can_keep = [&](const Distribution* one) {
      const Source source = environment_.source_of(one->folder);
      return !is_in(named, one) && !is_in(fix.remove, one) && !one->project &&
             (source == Source::environment || source == Source::user_site);
    };
    Distributions kept;
    const Distributions reachable = with_requirements(environment_, named, true);
    for (const Distribution* one : importable(environment_)) {
      if (known_package(import_name_of(*one)).always_examined && can_keep(one) &&
          (is_in(reachable, one) || adds_package))
        kept.push_back(one);
    }
    const Distributions movable = with_requirements(environment_, named);
    Distributions seen = with_requirements(environment_, kept);
    for (const Pin& pin : pins_) {
      if (!is_in(movable, target_of(pin)) || is_in(movable, pin.by) || is_in(seen, pin.by) ||
          !can_keep(pin.by))
        continue;
      // An installer takes the newest version that it may, so only a pin that rules out later ones matters.
      const Distribution& target = *target_of(pin);
      if (downgrades(fix, target) ||
          implies(both(versions_after(fix, target), ">=" + target.version), pin.requirement.specifier))
        continue;
      kept.push_back(pin.by);
      seen = with_requirements(environment_, kept);
    }
    return kept;
  }

  /// The packages that the installer would add over another build of themselves, since it does not know that
  /// `onnxruntime-gpu` stands in for `onnxruntime`.
  [[nodiscard]] std::set<std::string> twins_of(const Fix& fix) const {
    Distributions roots = named_in(fix);
    add_new(roots, to_keep(fix));
    std::vector<Requirement> wanted = transformed(pins_from(environment_, roots), &Pin::requirement);
    add_new(wanted, fix.install);
    std::set<std::string> twins;
    for (const Requirement& one : wanted) {
      const Distribution* build = environment_.find_any_build(one.name);
      if (build != nullptr && build->name != one.name && build->installer != "conda" && !changes(fix, *build))
        twins.insert(one.name);
    }
    return twins;
  }

  const PythonEnvironment& environment_;
  std::vector<Pin> pins_;  // those that hold now
};

/// `plan` with one of a fault's fixes added: the first that is safe, or else the first that can be made so.
std::optional<Fix> with_fix_for(const Fault& fault, const Fix& plan, const Planner& planner) {
  for (const bool widen : {false, true}) {
    for (const Fix& more : fault.fixes) {
      Fix fuller = widen ? planner.widened(joined(plan, more)) : joined(plan, more);
      if (planner.is_safe(fuller)) return fuller;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> remedies_for(const PythonEnvironment& environment,
                                      const std::vector<Fault>& faults) {
  if (faults.empty()) return {};
  const Planner planner(environment);
  Fix plan;
  std::vector<std::optional<std::string>> advice;
  for (const Fault& fault : faults) {
    const std::optional<Fix> fuller = with_fix_for(fault, plan, planner);
    plan = fuller.value_or(plan);
    advice.push_back(fuller ? std::nullopt : std::optional(fault.advice));
  }
  const std::string remedy = planner.describe(plan);
  return transformed(advice, [&](const std::optional<std::string>& own) { return own.value_or(remedy); });
}

bool may_be_upgraded(const PythonEnvironment& environment, const Distribution& package) {
  return Planner(environment).is_safe(upgrade_of(package));
}

}  // namespace gpudibs::packages
