#include "loader/remedy.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "base/version.hpp"
#include "cuda/libraries.hpp"
#include "loader/roots.hpp"
#include "packages/damage.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"

namespace gpudibs::loader {
namespace {

using packages::Fix;
using packages::Pin;
using packages::PythonEnvironment;
using packages::Requirement;

Fault mended_by(Fix fix) {
  return {.fixes = {std::move(fix)}};
}

/// The installed Python packages whose requirements may explain a failure, the one being checked first.
Distributions askers_for(const Failure& failure, const Subject& subject) {
  Distributions roots = subject.package.distributions;
  roots.push_back(subject.environment.owner_of(failure.requester.path));
  return with_requirements(subject.environment, roots, true);
}

std::optional<Fault> unmet_pin_on(const Distribution* owner, const Failure& failure, const Subject& subject) {
  if (owner == nullptr || owner->installer == "conda") return std::nullopt;
  Distributions roots = subject.package.distributions;
  roots.push_back(subject.environment.owner_of(failure.requester.path));
  for (const Pin& pin : pins_from(subject.environment, roots)) {
    if (pin.requirement.name == owner->name && is_broken(subject.environment, pin))
      return fault_of(subject.environment, pin);
  }
  // A requirement under an extra counts only if the package being checked states it, not a dependency.
  for (const Distribution* own : subject.package.distributions) {
    if (const std::optional<Pin> pin = broken_pin(subject.environment, *own, *owner))
      return fault_of(subject.environment, *pin);
  }
  return std::nullopt;
}

/// The requirement that would install the missing library `name`: NVIDIA's wheel for it, or one that a
/// package in `askers` requires and that is named after the library.
std::optional<Requirement> requirement_for(const std::string& name, const Distributions& askers,
                                           int cuda_major) {
  if (const CudaLibrary* library = find_cuda_library(name)) {
    const std::string wheel = wheel_of(*library, cuda_major);
    const std::string release = library->stem == "libcudnn" ? text::format("=={}.*", name.back()) : "";
    const std::optional<Pin> pin = find_pin(askers, wheel);
    const bool is_pinned =
        pin && !pin->requirement.specifier.empty() && overlap(pin->requirement.specifier, release);
    return Requirement{wheel, is_pinned ? pin->requirement.specifier : release};
  }
  const std::string stem = packages::normalise(name.substr(0, name.find('.')));
  for (const Distribution* asker : askers) {
    for (const Requirement& one : asker->requirements) {
      if (one.name == stem || one.name.starts_with(stem + "-cu")) return Requirement{one.name, one.specifier};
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

Fix look_in(const std::string& folder) {
  return {.commands = {add_to_library_path({folder})}};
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
        find_pin(with_requirements(subject.environment, subject.package.distributions),
                 wheel_of(*library, cuda_major));
    if (!pin || pin->requirement.is_optional())
      folders.insert(site + '/' + wheel_folder_of(*library, cuda_major));
  }
  return {folders.begin(), folders.end()};
}

/// The fix that installs the wheels which hold the missing libraries, if any are known.
Fix install_libraries(const Failures& failures, const Subject& subject, ElfCache& files) {
  const Distributions askers = askers_for(failures.front(), subject);
  for (const std::string& toolkit : platform::entries_of("/usr/local", "cuda")) {
    const auto has = [&](const Failure& one) { return platform::exists(toolkit + "/lib64/" + one.name); };
    if (askers.empty() && std::ranges::all_of(failures, has)) return look_in(toolkit + "/lib64");
  }
  const int cuda_major = cuda_major_for(failures, subject);
  Fix fix;
  for (const Failure& failure : failures) {
    const std::optional<Requirement> requirement = requirement_for(failure.name, askers, cuda_major);
    if (requirement && std::ranges::count(fix.install, *requirement) == 0)
      fix.install.push_back(*requirement);
  }
  if (const auto folders = unseen_folders(failures, cuda_major, subject, files); !folders.empty())
    fix.commands = {add_to_library_path(folders)};
  return fix;
}

Fault missing_library(const Failures& failures, const Subject& subject, ElfCache& files) {
  const PythonEnvironment& environment = subject.environment;
  const std::string name(platform::base_name(failures.front().name));
  const bool is_path = name != failures.front().name;
  for (const packages::Listing& listing :
       is_path ? environment.listings_of(failures.front().name) : environment.libraries_named(name)) {
    if (!platform::exists(listing.file->path)) return deleted(environment, listing);
    if (is_path) return mended_by({.restore = {listing.distribution}});
    const std::string folder = platform::parent_of(listing.file->path);
    return {"there is a copy in " + environment.show(folder), {look_in(folder)}};
  }
  const std::string_view variable = subject.known().choice_variable;
  if (is_path && !variable.empty() && !subject.package.distributions.empty()) {
    Fix fix = upgrade_of(*subject.package.distributions.front());
    if (platform::get_env(std::string(variable).c_str()))
      fix = {.commands = {text::format("unset {}", variable)}};
    return mended_by(fix);
  }
  if (is_path) return {.advice = "Build it again here"};
  if (name.starts_with("libavutil.") || name.starts_with("libavcodec."))
    return {.advice =
                "Install FFmpeg, as with `sudo apt install ffmpeg` or `conda install -c conda-forge ffmpeg`"};
  if (is_driver_library(name))
    return {.advice = "Install NVIDIA's driver in full. In a container, set NVIDIA_DRIVER_CAPABILITIES=all"};

  Fix fix = install_libraries(failures, subject, files);
  if (fix == Fix()) {
    return {.advice =
                text::format("Install the system's package that has it (`apt-file search {}` names that), or "
                             "add its folder to LD_LIBRARY_PATH",
                             text::printable(text::shell_quote(name)))};
  }
  Fault fault = mended_by(std::move(fix));
  // Another package may pin a later version of the library. Then the package that wants the old one must
  // move.
  const Distribution* requester = environment.owner_of(failures.front().requester.path);
  if (requester != nullptr && !requester->name.starts_with("nvidia-") && !subject.known().always_examined)
    fault.fixes.push_back(upgrade_of(*requester));
  return fault;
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

Fault old_library(const Failure& failure, const Place& at_fault, const Subject& subject) {
  const Distribution* owner = subject.environment.owner_of(at_fault.path);
  const std::string name = text::printable(platform::base_name(at_fault.path));
  if (owner != nullptr && failure.kind == Failure::Kind::invalid_library)
    return mended_by({.restore = {owner}});
  if (owner != nullptr) return is_framework(*owner) ? Fault() : mended_by(upgrade_of(*owner));
  if (failure.name.starts_with("GLIBC_"))
    return {.advice =
                "Install a build for older systems, build it here, or use a container with a newer glibc"};
  if (is_driver_library(name)) return {.advice = "Update NVIDIA's driver"};
  // The outdated library may be the system's copy, found only because the wheel with a newer one is missing.
  const Failures absent{{Failure::Kind::missing_library, failure.requester, name}};
  if (const auto requirement =
          requirement_for(name, askers_for(failure, subject), cuda_major_for(absent, subject)))
    return mended_by({.install = {*requirement}});
  return {.advice = text::format("Update {}, or put the folder of a newer copy on LD_LIBRARY_PATH", name)};
}

}  // namespace

std::string add_to_library_path(const std::vector<std::string>& folders) {
  return text::printable(text::format("export LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
                                      text::shell_quote(text::join(folders, ":"))));
}

std::optional<Fault> altered(const std::string& path, const Subject& subject) {
  if (const auto overwriting = overwriting_of(subject.environment, path))
    return fault_of(subject.environment, *overwriting, subject.package.distributions);
  return changed(subject.environment, path);
}

Fault diagnose(const Failures& failures, const std::optional<Place>& at_fault, const Subject& subject,
               ElfCache& files) {
  const PythonEnvironment& environment = subject.environment;
  const Failure& failure = failures.front();
  const Distribution* requester = environment.owner_of(failure.requester.path);
  const std::string culprit = at_fault ? at_fault->path : "";
  for (const std::string& path : {culprit, failure.requester.path}) {
    if (std::optional<Fault> fault = altered(path, subject)) return *fault;
  }
  if (is_host_mismatch(failure, at_fault, subject, files))
    return built_for_another_host(environment, requester, subject.built_for_host);
  for (const Distribution* owner : {environment.owner_of(culprit), requester}) {
    if (std::optional<Fault> fault = unmet_pin_on(owner, failure, subject)) return *fault;
  }
  if (failure.kind == Failure::Kind::missing_library) return missing_library(failures, subject, files);
  if (at_fault) return old_library(failure, *at_fault, subject);
  if (requester != nullptr) return {};
  return {.advice = "Build it again here, and link it with all the libraries that it uses"};
}

}  // namespace gpudibs::loader
