// What to do about a compiled extension that was built for another torch.

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "packages/installer.hpp"
#include "packages/known/known.hpp"

namespace gpudibs::packages {
namespace {

/// The torch release in an extension's local version: `2.4` for `+pt24cu121` or `+cu12torch2.4`.
std::optional<std::string> torch_named_in(std::string_view version) {
  version.remove_prefix(std::min(version.find('+'), version.size()));
  for (const std::string_view mark : {"torch", "pt"}) {
    const std::string_view rest = text::line_after(version, mark);
    std::string number(rest.substr(0, rest.find_first_not_of("0123456789.")));
    if (number.ends_with('.')) number.pop_back();
    if (number.size() >= 2) return text::contains(number, ".") ? number : number.insert(1, ".");
  }
  return std::nullopt;
}

/// The fix that installs a known release of an extension from the index that torch came from.
Fix install_beside_torch(const PythonEnvironment& environment, const Distribution& extension,
                         const Requirement& release) {
  const Distribution* torch = environment.find(Host::name);
  if (torch != nullptr && !backend_of(*torch).empty())
    return {.install = {release}, .backend = backend_of(*torch)};
  const bool is_other_build = satisfies(extension.version, release.specifier);
  return {.remove = is_other_build ? Distributions{&extension} : Distributions{}, .install = {release}};
}

std::vector<Fix> fixes_to_match(const PythonEnvironment& environment, const Distribution& extension,
                                const Host& torch) {
  const auto release_for = known_package(extension.name).release_for;
  if (const auto release = release_for == nullptr ? std::nullopt : release_for(torch))
    return {install_beside_torch(environment, extension, {extension.name, "==" + *release})};
  const Distribution* installed = environment.find(Host::name);
  if (const auto pin = installed == nullptr ? std::nullopt : broken_pin(environment, extension, *installed))
    return fault_of(environment, *pin).fixes;
  // A wheel that was built from a source release has a plain Linux tag. So have a few that were only renamed.
  if (!text::contains(read_metadata(extension, "WHEEL"), "-linux_") || extension.installer == "conda")
    return {};
  const std::string build = text::format(
      "{} install --force-reinstall --no-deps --no-cache-dir --no-build-isolation --no-binary {} {}",
      pip_of(environment), extension.name,
      text::shell_quote(extension.name + "==" + public_version(extension.version)));
  return {{.commands = {build},
           .note = text::format(", which builds {} here, if PyPI has its source", extension.name)}};
}

}  // namespace

Fault built_for_another_host(const PythonEnvironment& environment, const Distribution* extension,
                             std::optional<std::string> built_for) {
  const std::optional<Pin> pin = extension == nullptr ? std::nullopt : find_pin({extension}, Host::name);
  if (!built_for && extension != nullptr) built_for = torch_named_in(extension->version);
  Requirement wanted{Host::name};
  std::string evidence;
  if (built_for) {
    wanted.specifier = text::format("=={}{}", *built_for, version_numbers(*built_for).size() < 3 ? ".*" : "");
    evidence = "it was built for torch " + *built_for;
  } else if (pin) {
    wanted.specifier = pin->requirement.specifier;
    evidence = text::format("{} requires {}", pin->by->label(), wanted.text());
  }
  const std::optional<Host> torch = find_host(environment);
  if (!torch) return {"torch is not installed", {{.install = {wanted}}}};

  const std::string installed = text::format(
      "torch {} {}", torch->version, torch->cuda.empty() ? "without CUDA" : "for CUDA " + torch->cuda);
  evidence = satisfies(torch->version, wanted.specifier)
                 ? "it was built for another torch than the installed " + installed
                 : text::format("{}, and {} is installed", evidence, installed);
  if (extension == nullptr || extension->project) return {evidence, {}, "Build it again with this torch"};
  return {evidence, fixes_to_match(environment, *extension, *torch)};
}

}  // namespace gpudibs::packages
