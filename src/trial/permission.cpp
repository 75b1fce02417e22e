#include "trial/permission.hpp"

#include <algorithm>
#include <set>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "platform/environment.hpp"
#include "platform/ownership.hpp"
#include "platform/path.hpp"

namespace gpudibs::trial {
namespace {

bool is_site_folder(const std::string& folder) {
  return folder.ends_with("/site-packages") || folder.ends_with("/dist-packages");
}

/// Whether a folder holds installed packages and nothing else, so that all of it may be code.
bool is_for_packages(const packages::PythonEnvironment& environment, const std::string& folder) {
  return is_site_folder(folder) || std::ranges::any_of(environment.distributions(), [&](const auto& one) {
           return one.folder == folder && one.info.ends_with(".dist-info");
         });
}

/// Looks through the modules and regular packages in a folder that may also hold data, such as a project's.
std::optional<std::string> exposed_code_in(const std::string& folder) {
  return platform::writable_by_others_in(folder, [&](const std::string& path) {
    const std::string_view name = platform::base_name(path);
    if (text::contains(name, "."))
      return name.ends_with(".py") || name.ends_with(".pyc") || packages::is_shared_library(name);
    if (path.size() > folder.size() + 1 + name.size()) return true;  // it is inside a package
    return name == "__pycache__" || name == "lib-dynload" || !platform::entries_of(path, "__init__.").empty();
  });
}

/// Every folder and archive from which Python could import in an environment, except the current folder.
std::set<std::string> places_of_code(const packages::PythonEnvironment& environment) {
  const platform::Python& python = environment.python();
  std::vector<std::string> places = platform::folders_listed_in("PYTHONPATH");
  places.push_back(python.standard_library);
  for (const std::string& folder : python.folders) {
    if (environment.source_of(folder) != packages::Source::current_folder) places.push_back(folder);
    if (is_site_folder(folder))
      std::ranges::copy(platform::paths_added_by(folder), std::back_inserter(places));
  }
  for (const packages::Distribution& one : environment.distributions())
    std::ranges::copy(paths_in_import_hook(one), std::back_inserter(places));
  return {places.begin(), places.end()};
}

std::optional<std::string> exposed_in(const packages::PythonEnvironment& environment) {
  const platform::Python& python = environment.python();
  for (const std::string& path : {python.prefix, python.interpreter.value_or(""),
                                  python.prefix + "/pyvenv.cfg", python.prefix + "/lib"}) {
    if (auto found = platform::writable_by_others(path)) return found;
  }
  // Headers are many, and never run. uv's lock file is open to all.
  const auto may_run = [](const std::string& path) {
    return !path.ends_with(".h") && !path.ends_with("/.lock");
  };
  for (const std::string& place : places_of_code(environment)) {
    if (auto found = is_for_packages(environment, platform::resolved_path(place))
                         ? platform::writable_by_others_in(place, may_run)
                         : exposed_code_in(place))
      return found;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> why_unsafe(const packages::PythonEnvironment& environment) {
  if (!environment.python().interpreter) return "the environment has no interpreter";
  const std::optional<std::string> exposed = exposed_in(environment);
  return exposed ? std::optional("another user can write to " + text::printable(*exposed)) : std::nullopt;
}

bool is_current_folder_safe() {
  const std::optional<std::string> folder = platform::real_path(".");
  return folder && !exposed_code_in(*folder);
}

std::vector<std::string> mixed_folders(const packages::PythonEnvironment& environment) {
  std::vector<std::string> folders = environment.python().folders;
  std::erase_if(folders, [&](const std::string& folder) { return is_for_packages(environment, folder); });
  return folders;
}

bool is_installed(const packages::PythonEnvironment& environment, const packages::Package& package) {
  const std::string top = package.import_name.substr(0, package.import_name.find('.'));
  const auto lists_it = [&](const packages::Distribution& one) {
    // Building a project leaves an .egg-info in it, whether or not it is then installed.
    const bool is_leftover = one.info.ends_with(".egg-info") &&
                             !environment.describe_source(one.folder).empty() && !is_site_folder(one.folder);
    return !is_leftover && (one.tops.contains(top) || std::ranges::count(package.distributions, &one) > 0);
  };
  const auto is_in_site = [&](const std::string& path) {
    return is_site_folder(environment.folder_that_holds(path).value_or(""));
  };
  return std::ranges::any_of(environment.distributions(), lists_it) ||
         std::ranges::any_of(package.paths, is_in_site);
}

}  // namespace gpudibs::trial
