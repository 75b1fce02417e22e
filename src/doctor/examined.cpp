#include "doctor/examined.hpp"

#include <algorithm>
#include <set>

#include "base/strings.hpp"
#include "binary/inspect.hpp"
#include "loader/roots.hpp"
#include "platform/path.hpp"

namespace gpudibs {
namespace {

/// The Python packages with GPU code that pip's metadata does not list, as after `setup.py install`.
std::vector<std::string> unrecorded_modules(const packages::PythonEnvironment& environment,
                                            loader::ElfCache& files) {
  std::set<std::string> seen;
  for (const packages::Distribution& one : environment.distributions())
    seen.insert(one.modules.begin(), one.modules.end());
  std::vector<std::string> modules;
  for (const std::string& folder : environment.python().folders) {
    if (environment.source_of(folder) == packages::Source::current_folder) continue;
    for (const std::string& path : platform::entries_of(folder)) {
      const std::string_view name = platform::base_name(path);
      const std::string module(name.substr(0, name.find('.')));
      const bool is_module = platform::exists(path + "/__init__.py") || text::contains(name, ".cpython-");
      if (!is_module || !seen.insert(module).second) continue;
      const auto is_for_gpu = [&](const std::string& file) { return loader::is_gpu_file(file, files); };
      if (std::ranges::any_of(binary::shared_libraries_in({path}), is_for_gpu)) modules.push_back(module);
    }
  }
  return modules;
}

/// Whether a package requires an installed framework, even indirectly, or has an extra that is named for one.
bool needs_framework(const packages::PythonEnvironment& environment, const packages::Distribution& package) {
  const auto is_framework_extra = [&](const packages::Requirement& one) {
    const packages::Distribution* required = environment.find_any_build(one.name);
    return required != nullptr && is_framework(*required) && std::ranges::count(one.under, one.name) > 0;
  };
  return std::ranges::any_of(
      with_requirements(environment, {&package}), [&](const packages::Distribution* one) {
        return is_framework(*one) ||
               (one == &package && std::ranges::any_of(one->requirements, is_framework_extra));
      });
}

}  // namespace

std::vector<packages::Package> packages_to_examine(const packages::PythonEnvironment& environment,
                                                   Predictor& predictor, Findings& findings) {
  std::vector<packages::Package> found;
  std::set<const packages::Distribution*> covered;
  const auto add = [&](const std::string& name) {
    std::optional<packages::Package> package = find_package(environment, name);
    if (!package) return;
    covered.insert(package->distributions.begin(), package->distributions.end());
    found.push_back(std::move(*package));
  };
  for (const packages::KnownPackage* known : packages::known_packages()) {
    if (known->is_framework() && environment.folder_of(known->module)) add(std::string(known->module));
  }
  std::set<const packages::Distribution*> needed;
  for (const packages::Pin& pin : pins_from(environment, importable(environment)))
    needed.insert(environment.find_any_build(pin.requirement.name));
  for (const packages::Distribution& one : environment.distributions()) {
    const bool is_local = environment.source_of(one.folder) == packages::Source::current_folder;
    if (covered.contains(&one) || environment.find(one.name) != &one || is_local) continue;
    const bool is_leaf = !needed.contains(&one) && !one.folder.empty() && !import_name_of(one).empty();
    if (!predictor.is_for_gpus(one) && !(is_leaf && needs_framework(environment, one))) continue;
    try {
      add(one.name);
    } catch (const InputError& error) {
      findings.push_back(finding_for(one.name, Severity::note, problem_of(error)));
    }
  }
  for (const std::string& module : unrecorded_modules(environment, predictor.files())) {
    if (std::ranges::count(found, module, &packages::Package::module) == 0) add(module);
  }
  return found;
}

}  // namespace gpudibs
