#include "loader/metadata.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "loader/extension.hpp"
#include "loader/remedy.hpp"
#include "packages/damage.hpp"
#include "platform/path.hpp"

namespace gpudibs::loader {
namespace {

std::optional<Fault> replaced_by_cpu_build(const Subject& subject) {
  for (const std::string& path : subject.libraries) {
    const auto overwriting = overwriting_of(subject.environment, path);
    if (!overwriting || is_gpu_build(*overwriting->winner)) continue;
    if (!is_gpu_build(*overwriting->loser) && !overwriting->winner->name.ends_with("-cpu")) continue;
    Fault fault = fault_of(subject.environment, *overwriting, subject.package.distributions);
    fault.cause += ", so it runs only on the CPU";
    return fault;
  }
  return std::nullopt;
}

std::optional<Fault> other_cuda_than_host(const Subject& subject) {
  const std::size_t digits = subject.known().host_cuda_digits;
  if (digits == 0 || subject.imports) return std::nullopt;
  const std::string& module = subject.package.module;
  const std::string source = subject.environment.read(module, "version.py");
  const std::string version = packages::quoted_after(source, "__version__").value_or("");
  const std::size_t at = version.find("+cu");
  std::string hosts = find_host(subject.environment).value_or(Host()).cuda;
  std::erase(hosts, '.');
  if (at == std::string::npos || hosts.empty() || version.substr(at + 3, digits) == hosts.substr(0, digits))
    return std::nullopt;
  Fault fault =
      built_for_another_host(subject.environment, subject.environment.find(module), subject.built_for_host);
  fault.cause =
      text::format("{} {} refuses a {} for another CUDA: {}", module, version, Host::name, fault.cause);
  return fault;
}

/// Warns of libraries that the package links, and that are only in NVIDIA wheels which it does not declare as
/// pip dependencies and has no RPATH to. It loads only if something else has loaded them first.
void add_preloads(std::vector<Fault>& faults, const Subject& subject, const Simulation& simulation) {
  const Distributions required = with_requirements(subject.environment, subject.package.distributions);
  std::vector<std::string> names;
  std::set<std::string> folders;
  for (const Place& place : simulation.loaded) {
    const Distribution* owner =
        place.found_by == FoundBy::assumption ? subject.environment.owner_of(place.path) : nullptr;
    if (owner == nullptr || !owner->name.starts_with("nvidia-") || std::ranges::count(required, owner) > 0)
      continue;
    if (subject.seen_loaded.contains(platform::resolved_path(place.path))) continue;
    if (folders.insert(platform::parent_of(place.path)).second)
      names.push_back(text::printable(platform::base_name(place.path)));
  }
  if (names.empty() || preloads_wheels(subject.package)) return;
  faults.push_back(
      {text::format("{} finds {} only if preloaded, since NVIDIA's wheels are not on its search paths",
                    subject.package.module.empty() ? "it" : subject.package.label(), text::join(names, ", ")),
       {},
       text::format("Import {} first, or run `{}`", Host::name,
                    add_to_library_path({folders.begin(), folders.end()}))});
}

}  // namespace

std::optional<Fault> wrong_files(const Subject& subject, ElfCache& files) {
  if (std::optional<Fault> fault = replaced_by_cpu_build(subject)) return fault;
  if (auto fault = ask(&KnownPackage::refusal, subject.environment, subject.package)) return fault;
  for (const Distribution* own : subject.package.distributions) {
    if (std::optional<Fault> fault = built_for_numpy_1(subject.environment, *own)) return fault;
  }
  if (subject.imports) return std::nullopt;
  if (std::optional<Fault> fault = built_for_another_python(subject)) return fault;
  return lacks_entry_point(subject, files);
}

std::optional<Fault> mixed_cuda(const Subject& subject, const Simulation& simulation) {
  const Distributions required = with_requirements(subject.environment, subject.package.distributions);
  for (const Place& place : simulation.loaded) {
    const auto overwriting = overwriting_of(subject.environment, place.path);
    if (!overwriting || std::ranges::count(required, overwriting->loser) == 0) continue;
    const std::optional<int> present = packages::cuda_major_in(overwriting->winner->name);
    const std::optional<int> wanted = packages::cuda_major_in(overwriting->loser->name);
    if (!present || !wanted || present == wanted) continue;
    Fault fault = fault_of(subject.environment, *overwriting, subject.package.distributions);
    fault.cause +=
        text::format(", so a library for CUDA {} stands in for one for CUDA {}", *present, *wanted);
    return fault;
  }
  return other_cuda_than_host(subject);
}

std::vector<Fault> doubts(const Subject& subject, const Simulation& simulation) {
  std::vector<Fault> faults;
  std::set<const Distribution*> reported;
  for (const Place& place : simulation.loaded) {
    std::optional<Fault> fault = altered(place.path, subject);
    if (fault && reported.insert(subject.environment.owner_of(place.path)).second)
      faults.push_back(std::move(*fault));
  }
  add_preloads(faults, subject, simulation);
  return faults;
}

}  // namespace gpudibs::loader
