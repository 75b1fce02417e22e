#include "check/loading.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "model/machine.hpp"
#include "platform/own_program.hpp"
#include "platform/path.hpp"

namespace gpudibs {
namespace {

LoadResult not_checked(std::string why) {
  return {{LoadVerdict::not_checked, std::move(why)}};
}

/// The Python against which to check a path: the active one, unless the path is in another Python's
/// `site-packages`.
platform::Python python_for(const std::string& path, const Options& options) {
  platform::Python active = platform::find_pythons(options).front();
  const std::string whole = platform::in_real_folder(path);
  const auto holds_it = [&](const std::string& folder) {
    return whole.starts_with(platform::resolved_path(folder) + '/');
  };
  if (active.named || std::ranges::any_of(active.folders, holds_it)) return active;
  return platform::python_that_holds(path).value_or(active);
}

/// A package's shared libraries, including any that were installed with it but have since been deleted.
std::vector<std::string> libraries_of(const packages::Package& package) {
  std::vector<std::string> libraries = binary::shared_libraries_in(package.paths);
  const auto was_deleted = [](const std::string& path) {
    return packages::is_shared_library(path) && !platform::exists(path);
  };
  std::ranges::copy_if(package.paths, std::back_inserter(libraries), was_deleted);
  return libraries;
}

}  // namespace

LoadChecker::LoadChecker(const Machine& machine)
    : assume_driver_(machine.origin != Origin::live || !has_devices_of(machine, Vendor::nvidia)) {}

LoadResult LoadChecker::check_package(const binary::Target& target) {
  const packages::Package package = target.package.value_or(packages::Package());
  return check_subject({*target.environment, package, libraries_of(package)}, target);
}

LoadResult LoadChecker::check_path(const std::string& path, const binary::Target& target,
                                   const Options& options) {
  const bool is_folder = platform::is_directory(path);
  std::vector<std::string> libraries;
  for (const binary::Binary& file : target.files) {
    const bool loadable = packages::is_shared_library(file.path) || (!is_folder && !file.needed.empty());
    if (!file.path.empty() && file.machine != 0 && loadable) libraries.push_back(file.path);
  }
  if (libraries.empty())
    return not_checked(path.ends_with(".whl") ? "a wheel must be installed for that"
                                              : "it has no shared library");

  const packages::PythonEnvironment environment(python_for(path, options));
  loader::Subject subject{environment, {}, std::move(libraries), !is_folder};
  const std::string real = platform::resolved_path(path);
  const std::string module(platform::base_name(real));
  if (environment.folder_of(module) == real) {
    subject.package = find_package(environment, module).value_or(packages::Package());
    subject.libraries = libraries_of(subject.package);
  }
  return check_subject(std::move(subject), target);
}

LoadResult LoadChecker::check_subject(loader::Subject subject, const binary::Target& target) {
  const platform::Python& python = subject.environment.python();
  const loader::ElfFile& host =
      files_.header(python.interpreter.value_or(platform::own_executable().value_or("")));
  if (host.machine == 0 || text::contains(host.interpreter, "musl"))
    return not_checked("only glibc's loader is known");
  const auto is_foreign = [&](const std::string& path) {
    return files_.header(path).machine != 0 && files_.header(path).machine != host.machine;
  };
  if (!target.package && std::ranges::all_of(subject.libraries, is_foreign))
    return not_checked("it is for another processor");

  subject.assume_driver = assume_driver_;
  subject.built_for_host = binary::merged_record(target.files).value_or(binary::FeatureRecord()).torch;
  loader::Verdict verdict = judge(subject, files_, paths_);
  if (verdict.error) return {{LoadVerdict::wont_load, verdict.error->cause, verdict.error->remedy}};
  std::string detail = subject.libraries.empty() ? "it has no shared library"
                                                 : "the libraries and symbols that it needs are there";
  if (python.interpreter && !subject.package.module.empty() && !subject.libraries.empty())
    detail += ", with " + text::printable(*python.interpreter);
  if (verdict.needed_the_driver) detail += ", taking those of NVIDIA's driver for granted";
  return {{LoadVerdict::loads, detail}, std::move(verdict.warnings)};
}

}  // namespace gpudibs
