#include "loader/remedy.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "base/version.hpp"
#include "cuda/libraries.hpp"
#include "loader/roots.hpp"
#include "platform/path.hpp"

namespace gpudibs::loader {
namespace {

using packages::Pin;
using packages::PythonEnvironment;

std::string reinstall(const Distribution& distribution, const PythonEnvironment& environment) {
  if (distribution.installer == "conda")
    return text::format("Run `conda install --force-reinstall {}`", text::shell_quote(distribution.name));
  return environment.run_pip("install --force-reinstall --no-deps", {distribution.pinned()});
}

/// The installed Python packages whose requirements may explain a failure, the one being checked first.
Distributions askers_for(const Failure& failure, const Subject& subject) {
  Distributions roots = subject.package.distributions;
  roots.push_back(subject.environment.owner_of(failure.requester.path));
  return subject.environment.with_requirements(roots, true);
}

std::optional<Problem> broken_pin(const Distribution* owner, const Distributions& askers,
                                  const Subject& subject) {
  const std::optional<Pin> pin =
      owner == nullptr || owner->installer == "conda" ? std::nullopt : find_pin(askers, owner->name);
  if (!pin || satisfies(owner->version, pin->requirement->specifier)) return std::nullopt;
  // A requirement under a pip extra counts only if the package being checked states it, not a dependency.
  if (pin->requirement->extra && std::ranges::count(subject.package.distributions, pin->by) == 0)
    return std::nullopt;
  return Problem{text::format("{} requires {}", pin->by->label(), pin->requirement->text()),
                 subject.environment.run_pip("install", {pin->requirement->text()})};
}

/// The pip requirement that would install the missing library `name`: NVIDIA's wheel for it, or one that a
/// package in `askers` requires and that is named after the library.
std::optional<std::string> requirement_for(const std::string& name, const Distributions& askers,
                                           int cuda_major) {
  if (const CudaLibrary* library = find_cuda_library(name)) {
    const std::string wheel = wheel_of(*library, cuda_major);
    const std::optional<Pin> pin = find_pin(askers, wheel);
    if (pin && !pin->requirement->specifier.empty()) return pin->requirement->text();
    return library->stem == "libcudnn" ? text::format("{}=={}.*", wheel, name.back()) : wheel;
  }
  const std::string stem = packages::normalise(name.substr(0, name.find('.')));
  for (const Distribution* asker : askers) {
    for (const packages::Requirement& one : asker->requirements) {
      if (one.name == stem || one.name.starts_with(stem + "-cu")) return one.text();
    }
  }
  return std::nullopt;
}

std::optional<int> host_cuda_major(const Subject& subject) {
  return major_version(find_host(subject.environment).value_or(Host()).cuda);
}

/// The major version of CUDA that the missing libraries belong to.
int cuda_major_for(const Failures& failures, const Subject& subject) {
  const std::optional<int> own = cuda_major_of(subject.environment, subject.package);
  int major = 0;
  for (const Failure& failure : failures) major = std::max(major, cuda_major_of(failure.name).value_or(0));
  const int guess = own.value_or(host_cuda_major(subject).value_or(major == 0 ? 12 : major));
  const auto fits = [&](const Failure& one) {
    return !cuda_major_of(one.name) || soname_in(guess, one.name) == one.name;
  };
  return std::ranges::all_of(failures, fits) ? guess : major;
}

std::string look_in(const std::string& folder) {
  return text::format("Run `{}`", add_to_library_path({folder}));
}

/// The folders of NVIDIA's wheels for the missing libraries, if the package would not search them itself.
std::vector<std::string> unseen_folders(const Failures& failures, int cuda_major, const Subject& subject,
                                        ElfCache& files) {
  const std::string site =
      platform::parent_of(subject.environment.folder_of(subject.package.module).value_or(""));
  const binary::Dynamic& dynamic = files.header(failures.front().requester.path).dynamic;
  if (subject.package.distributions.empty() || preloads_wheels(subject.package) ||
      text::contains(dynamic.runpath.value_or(dynamic.rpath.value_or("")), "nvidia/"))
    return {};
  std::set<std::string> folders;
  for (const Failure& failure : failures) {
    const CudaLibrary* library = find_cuda_library(failure.name);
    if (library == nullptr) continue;
    const std::optional<Pin> pin =
        find_pin(subject.environment.with_requirements(subject.package.distributions, false),
                 wheel_of(*library, cuda_major));
    if (!pin || pin->requirement->extra) folders.insert(site + '/' + wheel_folder_of(*library, cuda_major));
  }
  return {folders.begin(), folders.end()};
}

Problem missing_library(const Failures& failures, const Subject& subject, ElfCache& files) {
  const PythonEnvironment& environment = subject.environment;
  const std::string name(platform::base_name(failures.front().name));
  const bool is_path = name != failures.front().name;
  for (const auto& [distribution, file] :
       is_path ? environment.listings_of(failures.front().name) : environment.libraries_named(name)) {
    if (is_path && platform::exists(file->path)) return {"", reinstall(*distribution, environment)};
    if (platform::exists(file->path))
      return {"there is a copy in " + environment.show(platform::parent_of(file->path)),
              look_in(platform::parent_of(file->path))};
    return {text::format("{} installed it, and it has been deleted since, as happens when a twin with the "
                         "same files is uninstalled",
                         distribution->label()),
            reinstall(*distribution, environment)};
  }
  if (const std::string_view variable = subject.known().choice_variable; is_path && !variable.empty())
    return {"", environment.run_pip("install --upgrade", {subject.package.module}) +
                    text::format(", and unset {} if it is set", variable)};
  if (is_path) return {"", "Build it again here"};
  if (name.starts_with("libavutil.") || name.starts_with("libavcodec."))
    return {"", "Install FFmpeg, as with `sudo apt install ffmpeg` or `conda install -c conda-forge ffmpeg`"};
  if (is_driver_library(name))
    return {"", "Install NVIDIA's driver in full. In a container, set NVIDIA_DRIVER_CAPABILITIES=all"};

  const Distributions askers = askers_for(failures.front(), subject);
  const int cuda_major = cuda_major_for(failures, subject);
  std::vector<std::string> wanted;
  for (const Failure& failure : failures) {
    const std::optional<std::string> requirement = requirement_for(failure.name, askers, cuda_major);
    if (requirement && std::ranges::count(wanted, *requirement) == 0) wanted.push_back(*requirement);
  }
  for (const std::string& toolkit : platform::entries_of("/usr/local", "cuda")) {
    const auto has = [&](const Failure& one) { return platform::exists(toolkit + "/lib64/" + one.name); };
    if (askers.empty() && std::ranges::all_of(failures, has)) return {"", look_in(toolkit + "/lib64")};
  }
  if (const auto folders = unseen_folders(failures, cuda_major, subject, files); !folders.empty())
    return {"",
            text::format("Run `{} && {}`", environment.pip("install", wanted), add_to_library_path(folders))};
  if (!wanted.empty()) return {"", environment.run_pip("install", wanted)};
  return {"", text::format("Install the system's package that has it (`apt-file search {}` names that), or "
                           "add its folder to LD_LIBRARY_PATH",
                           text::printable(text::shell_quote(name)))};
}

/// Whether a failure shows that an extension was compiled against another build of torch than is installed.
bool is_host_mismatch(const Failure& failure, const std::optional<Place>& at_fault, const Subject& subject,
                      ElfCache& files) {
  const std::optional<Host> host = find_host(subject.environment);
  const std::string& path = failure.requester.path;
  if (!links_host(path, files) || is_host_library(platform::base_name(path)) ||
      (host && path.starts_with(host->folder + '/')))
    return false;
  if (failure.kind == Failure::Kind::missing_symbol)
    return at_fault && is_host_library(platform::base_name(at_fault->path));
  if (failure.kind != Failure::Kind::missing_library) return false;
  return is_host_library(failure.name) ||
         (cuda_major_of(failure.name) &&
          soname_in(host_cuda_major(subject).value_or(0), failure.name) != failure.name);
}

std::string remedy_for_old_library(const Failure& failure, const Place& at_fault, const Subject& subject) {
  const PythonEnvironment& environment = subject.environment;
  const Distribution* owner = environment.owner_of(at_fault.path);
  const std::string name = text::printable(platform::base_name(at_fault.path));
  if (owner != nullptr && failure.kind == Failure::Kind::invalid_library)
    return reinstall(*owner, environment);
  if (owner != nullptr && owner->installer == "conda")
    return text::format("Run `conda update -c conda-forge {}`", text::shell_quote(owner->name));
  if (owner != nullptr) return environment.run_pip("install --upgrade", {owner->name});
  if (failure.name.starts_with("GLIBC_"))
    return "Install a build for older systems, build it here, or use a container with a newer glibc";
  if (is_driver_library(name)) return "Update NVIDIA's driver";
  // The outdated library may be the system's copy, found only because the wheel with a newer one is missing.
  const Failures absent{{Failure::Kind::missing_library, failure.requester, name}};
  if (const auto requirement =
          requirement_for(name, askers_for(failure, subject), cuda_major_for(absent, subject)))
    return environment.run_pip("install", {*requirement});
  return text::format("Update {}, or put the folder of a newer copy on LD_LIBRARY_PATH", name);
}

}  // namespace

std::string add_to_library_path(const std::vector<std::string>& folders) {
  return text::printable(text::format("export LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
                                      text::shell_quote(text::join(folders, ":"))));
}

std::optional<Problem> overwritten(const std::string& path, const Subject& subject) {
  const PythonEnvironment& environment = subject.environment;
  const std::vector<packages::Listing> listings = environment.listings_of(path);
  if (listings.size() < 2) return std::nullopt;
  const auto lost = std::ranges::find_if(listings, [&](const packages::Listing& one) {
    return !one.file->hash.empty() && !listings.front().file->hash.empty() &&
           one.file->hash != listings.front().file->hash;
  });
  if (lost == listings.end()) return std::nullopt;
  const Distribution* winner = listings.front().distribution;
  const Distribution* loser = lost->distribution;
  // Of the two clashing packages, keep the one that the checked package requires, or else the GPU build.
  const Distributions required = environment.with_requirements(subject.package.distributions, false);
  const auto merit = [&](const Distribution* one) {
    return std::pair(std::ranges::count(required, one), packages::is_gpu_build(*one));
  };
  const auto [keep, drop] =
      merit(winner) > merit(loser) ? std::pair(winner, loser) : std::pair(loser, winner);
  return Problem{
      text::format("{} overwrote {} of {}", winner->label(), environment.show(path), loser->label()),
      text::format("Run `{} && {}`", environment.pip("uninstall -y", {drop->name, keep->name}),
                   environment.pip("install --no-deps", {keep->pinned()}))};
}

Problem diagnose(const Failures& failures, const std::optional<Place>& at_fault, const Subject& subject,
                 ElfCache& files) {
  const PythonEnvironment& environment = subject.environment;
  const Failure& failure = failures.front();
  const Distribution* requester = environment.owner_of(failure.requester.path);
  const std::string culprit = at_fault ? at_fault->path : "";
  for (const std::string& path : {culprit, failure.requester.path}) {
    if (std::optional<Problem> problem = overwritten(path, subject)) return *problem;
  }
  if (is_host_mismatch(failure, at_fault, subject, files))
    return built_for_another_host(environment, requester, subject.built_for_host);
  const Distributions askers = askers_for(failure, subject);
  for (const Distribution* owner : {environment.owner_of(culprit), requester}) {
    if (std::optional<Problem> problem = broken_pin(owner, askers, subject)) return *problem;
  }
  if (failure.kind == Failure::Kind::missing_library) return missing_library(failures, subject, files);
  if (at_fault) return {"", remedy_for_old_library(failure, *at_fault, subject)};
  if (requester == nullptr)
    return {"", "Build it again here, and link it with all the libraries that it uses"};
  return {"",
          environment.run_pip("install --force-reinstall --no-deps --no-cache-dir", {requester->pinned()})};
}

}  // namespace gpudibs::loader
