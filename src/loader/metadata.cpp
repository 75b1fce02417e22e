#include "loader/metadata.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "base/version.hpp"
#include "loader/evidence.hpp"
#include "loader/remedy.hpp"
#include "platform/path.hpp"

namespace gpudibs::loader {
namespace {

using Problems = std::vector<Problem>;

std::optional<Problem> replaced_by_cpu_build(const Subject& subject) {
  for (const std::string& path : subject.libraries) {
    const std::vector<packages::Listing> listings = subject.environment.listings_of(path);
    if (listings.size() < 2 || is_gpu_build(*listings.front().distribution)) continue;
    if (!is_gpu_build(*listings.back().distribution) &&
        !listings.front().distribution->name.ends_with("-cpu"))
      continue;
    if (const std::optional<Problem> problem = overwritten(path, subject))
      return Problem{problem->cause + ", so it runs only on the CPU", problem->remedy};
  }
  return std::nullopt;
}

/// Reports a package whose extension modules are all tagged for another version of Python.
std::optional<Problem> built_for_another_python(const Subject& subject) {
  const std::string tag = subject.environment.python_tag();
  const auto is_foreign = [&](const std::string& path) {
    return text::contains(platform::base_name(path), ".cpython-") &&
           !text::contains(path, ".cpython-" + tag + '-');
  };
  const auto is_possible = [&](const std::string& path) {
    return !is_foreign(path) && !platform::base_name(path).starts_with("lib");
  };
  const auto foreign = std::ranges::find_if(subject.libraries, is_foreign);
  if (tag.empty() || subject.package.module.empty() || foreign == subject.libraries.end() ||
      std::ranges::any_of(subject.libraries, is_possible))
    return std::nullopt;
  return Problem{
      text::format("{} is for another Python than {}", describe_file(*foreign, subject.environment),
                   subject.environment.python().version),
      "Install it again for this Python, and see that PYTHONPATH leads to no other's packages"};
}

void add_broken_pins(Problems& problems, const Subject& subject, const std::set<const Distribution*>& used) {
  for (const Distribution* own : subject.package.distributions) {
    for (const packages::Requirement& requirement : own->requirements) {
      const Distribution* installed = subject.environment.find(requirement.name);
      if (requirement.extra || installed == nullptr || !used.contains(installed) || own->installer == "conda")
        continue;
      // A dependency can be listed several times, for different platforms. Meeting any listing is enough.
      const auto admits = [&](const packages::Requirement& one) {
        return one.name == requirement.name && !one.extra && satisfies(installed->version, one.specifier);
      };
      if (std::ranges::any_of(own->requirements, admits)) continue;
      const std::string pin = requirement.text();
      problems.push_back(
          {text::format("{} requires {}, and {} is installed; all its symbols resolve", own->label(), pin,
                        installed->version),
           text::format("If it misbehaves, run `{}`", subject.environment.pip("install", {pin}))});
    }
  }
}

/// Warns of libraries that the package links, and that are only in NVIDIA wheels which it does not declare as
/// pip dependencies and has no RPATH to. It loads only if something else has loaded them first.
void add_preloads(Problems& problems, const Subject& subject, const Simulation& simulation) {
  const Distributions required = subject.environment.with_requirements(subject.package.distributions, false);
  std::vector<std::string> names;
  std::set<std::string> folders;
  for (const Place& place : simulation.loaded) {
    const Distribution* owner =
        place.found_by == FoundBy::assumption ? subject.environment.owner_of(place.path) : nullptr;
    if (owner == nullptr || !owner->name.starts_with("nvidia-") || std::ranges::count(required, owner) > 0)
      continue;
    if (folders.insert(platform::parent_of(place.path)).second)
      names.push_back(text::printable(platform::base_name(place.path)));
  }
  if (names.empty() || preloads_wheels(subject.package)) return;
  problems.push_back(
      {text::format("{} finds {} only if preloaded, since NVIDIA's wheels are not on its search paths",
                    subject.package.module.empty() ? "it" : subject.package.label(), text::join(names, ", ")),
       text::format("Import {} first, or run `{}`", Host::name,
                    add_to_library_path({folders.begin(), folders.end()}))});
}

}  // namespace

std::optional<Problem> wrong_files(const Subject& subject) {
  if (std::optional<Problem> problem = replaced_by_cpu_build(subject)) return problem;
  if (auto problem = ask(&KnownPackage::refusal, subject.environment, subject.package)) return problem;
  return built_for_another_python(subject);
}

std::optional<Problem> other_cuda_than_host(const Subject& subject) {
  const std::size_t digits = subject.known().host_cuda_digits;
  if (digits == 0) return std::nullopt;
  const std::string& module = subject.package.module;
  const std::string source = subject.environment.read(module, "version.py");
  const std::string version = packages::quoted_after(source, "__version__").value_or("");
  const std::size_t at = version.find("+cu");
  std::string hosts = find_host(subject.environment).value_or(Host()).cuda;
  std::erase(hosts, '.');
  if (at == std::string::npos || hosts.empty() || version.substr(at + 3, digits) == hosts.substr(0, digits))
    return std::nullopt;
  const auto [cause, remedy] =
      built_for_another_host(subject.environment, subject.environment.find(module), subject.built_for_host);
  return Problem{text::format("{} {} refuses a {} for another CUDA: {}", module, version, Host::name, cause),
                 remedy};
}

std::vector<Problem> doubts(const Subject& subject, const Simulation& simulation) {
  Problems problems;
  std::set<const Distribution*> used;
  for (const Place& place : simulation.loaded) {
    if (!used.insert(subject.environment.owner_of(place.path)).second) continue;
    if (std::optional<Problem> problem = overwritten(place.path, subject))
      problems.push_back(std::move(*problem));
  }
  add_broken_pins(problems, subject, used);
  add_preloads(problems, subject, simulation);
  if (auto doubt = ask(&KnownPackage::doubt, subject.environment, subject.package))
    problems.push_back(std::move(*doubt));
  return problems;
}

}  // namespace gpudibs::loader
