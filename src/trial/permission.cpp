#include "trial/permission.hpp"

#include <algorithm>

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

/// Whether a file or folder can hold code that Python imports. It spares a walk through a project's data.
bool is_importable(const std::string& path) {
  const std::string_view name = platform::base_name(path);
  if (!text::contains(name, ".")) return name == "__pycache__" || name == "lib-dynload" || platform::exists(path + "/__init__.py");
  return name.ends_with(".py") || name.ends_with(".pyc") || packages::is_shared_library(name);
}

std::optional<std::string> exposed_in(const packages::PythonEnvironment& environment, const std::string& folder) {
  const bool has_packages = is_site_folder(folder) || std::ranges::any_of(environment.distributions(), [&](const auto& one) {
    return one.folder == folder && one.info.ends_with(".dist-info");
  });
  if (!has_packages) return platform::writable_by_others_in(folder, is_importable);
  // Headers are many, and never run. uv's lock file is open to all.
  return platform::writable_by_others_in(folder, [](const std::string& path) {
    return !path.ends_with(".h") && !path.ends_with("/.lock");
  });
}

std::optional<std::string> exposed_in(const packages::PythonEnvironment& environment) {
  const platform::Python& python = environment.python();
  std::vector<std::string> single = platform::folders_listed_in("PYTHONPATH");
  single.insert(single.begin(), {python.prefix, python.interpreter.value_or(""), python.prefix + "/pyvenv.cfg", python.prefix + "/lib"});
  for (const std::string& path : single) {
    if (auto found = platform::writable_by_others(path)) return found;
  }
  std::vector<std::string> folders{python.standard_library};
  for (const std::string& folder : python.folders) {
    if (environment.source_of(folder) != packages::Source::current_folder) folders.push_back(folder);
  }
  for (const packages::Distribution& one : environment.distributions()) {
    if (one.project) folders.insert(folders.end(), {*one.project, *one.project + "/src"});
  }
  for (const std::string& folder : folders) {
    if (auto found = exposed_in(environment, folder)) return found;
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
  return folder && !platform::writable_by_others_in(*folder, is_importable);
}

bool is_installed(const packages::PythonEnvironment& environment, const packages::Package& package) {
  const std::string top = package.import_name.substr(0, package.import_name.find('.'));
  const auto lists_it = [&](const packages::Distribution& one) { return one.tops.contains(top); };
  const auto is_in_site = [&](const std::string& path) {
    return is_site_folder(environment.folder_that_holds(path).value_or(""));
  };
  return !package.distributions.empty() || std::ranges::any_of(environment.distributions(), lists_it) ||
         std::ranges::any_of(package.paths, is_in_site);
}

}  // namespace gpudibs::trial
