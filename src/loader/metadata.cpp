#include "loader/metadata.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "base/version.hpp"
#include "loader/evidence.hpp"
#include "loader/known.hpp"
#include "loader/remedy.hpp"
#include "packages/torch.hpp"
#include "platform/file.hpp"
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

/// jax compares these versions itself.
std::optional<Problem> jax_mismatch(const Subject& subject) {
  const packages::PythonEnvironment& environment = subject.environment;
  const packages::Distribution* jax = environment.find("jax");
  const packages::Distribution* jaxlib = environment.find("jaxlib");
  if (subject.package.module != "jax" || jax == nullptr || jaxlib == nullptr) return std::nullopt;
  const auto own = std::ranges::find(jax->requirements, "jaxlib", &packages::Requirement::name);
  if (own != jax->requirements.end() && !own->extra && jax->installer != "conda" &&
      !satisfies(jaxlib->version, own->specifier)) {
    return Problem{text::format("{} refuses {}, since it requires jaxlib{}", jax->label(), jaxlib->label(),
                                own->specifier),
                   run_pip(environment, "install", {"jaxlib" + own->specifier})};
  }
  for (const packages::Distribution* part : subject.package.distributions) {
    if (!part->name.ends_with("-plugin") ||
        version_numbers(part->version) == version_numbers(jaxlib->version))
      continue;
    return Problem{text::format("{} refuses {}, whose version must be its own, and runs only on the CPU",
                                jaxlib->label(), part->label()),
                   run_pip(environment, "install", {text::format("{}=={}", part->name, jaxlib->version)})};
  }
  return std::nullopt;
}

/// torchaudio compares its CUDA version with torch's, and torchvision the major part of it.
std::optional<Problem> other_cuda_than_torchs(const Subject& subject) {
  const std::string& module = subject.package.module;
  if (module != "torchaudio" && module != "torchvision") return std::nullopt;
  const std::string source =
      platform::read_file(subject.environment.folder_of(module).value_or("") + "/version.py").value_or("");
  const std::string version = packages::quoted_after(source, "__version__").value_or("");
  const std::size_t at = version.find("+cu");
  std::string torchs = find_torch(subject.environment).value_or(packages::Torch()).cuda.value_or("");
  std::erase(torchs, '.');
  const std::size_t digits = module == "torchaudio" ? 3 : 2;
  if (at == std::string::npos || torchs.empty() || version.substr(at + 3, digits) == torchs.substr(0, digits))
    return std::nullopt;
  const Problem mismatch = built_for_another_torch(subject.environment.find(module), subject);
  return Problem{text::format("{} {} refuses a torch for another CUDA: {}", module, version, mismatch.cause),
                 mismatch.remedy};
}

/// Python imports only the modules that carry its own tag, or a tag for all versions.
std::optional<Problem> built_for_another_python(const Subject& subject) {
  std::string tag = subject.environment.python().version;
  std::erase(tag, '.');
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

void add_broken_pins(Problems& problems, const Subject& subject,
                     const std::set<const packages::Distribution*>& used) {
  for (const packages::Distribution* own : subject.package.distributions) {
    for (const packages::Requirement& requirement : own->requirements) {
      const packages::Distribution* installed = subject.environment.find(requirement.name);
      if (requirement.extra || installed == nullptr || !used.contains(installed) || own->installer == "conda")
        continue;
      // One name can be required several times, for different platforms.
      const auto admits = [&](const packages::Requirement& one) {
        return one.name == requirement.name && !one.extra && satisfies(installed->version, one.specifier);
      };
      if (std::ranges::any_of(own->requirements, admits)) continue;
      const std::string pin = requirement.name + requirement.specifier;
      problems.push_back(
          {text::format("{} requires {}, and {} is installed; all its symbols resolve", own->label(), pin,
                        installed->version),
           text::format("If it misbehaves, run `{}`", subject.environment.pip("install", {pin}))});
    }
  }
}

/// Libraries of NVIDIA's wheels that the package neither finds by itself nor requires.
void add_preloads(Problems& problems, const Subject& subject, const Simulation& simulation) {
  const packages::Distributions required =
      subject.environment.with_requirements(subject.package.distributions, false);
  std::vector<std::string> names;
  std::set<std::string> folders;
  for (const Place& place : simulation.loaded) {
    const packages::Distribution* owner =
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
       text::format("Import torch first, or run `{}`",
                    add_to_library_path({folders.begin(), folders.end()}))});
}

void add_numpy(Problems& problems, const Subject& subject) {
  const packages::Distribution* torch =
      subject.package.module == "torch" ? subject.environment.find("torch") : nullptr;
  const packages::Distribution* numpy = subject.environment.find("numpy");
  if (torch == nullptr || numpy == nullptr || satisfies(torch->version, ">=2.3") ||
      satisfies(numpy->version, "<2"))
    return;
  problems.push_back({text::format("{} was built for NumPy 1, and can't exchange arrays with {}",
                                   torch->label(), numpy->label()),
                      run_pip(subject.environment, "install", {"numpy<2"})});
}

}  // namespace

std::optional<Problem> refusal(const Subject& subject) {
  return other_cuda_than_torchs(subject);
}

std::optional<Problem> wrong_files(const Subject& subject) {
  for (const auto rule : {replaced_by_cpu_build, jax_mismatch, built_for_another_python}) {
    if (std::optional<Problem> problem = rule(subject)) return problem;
  }
  return std::nullopt;
}

std::vector<Problem> doubts(const Subject& subject, const Simulation& simulation) {
  Problems problems;
  std::set<const packages::Distribution*> used;
  for (const Place& place : simulation.loaded) {
    if (!used.insert(subject.environment.owner_of(place.path)).second) continue;
    if (std::optional<Problem> problem = overwritten(place.path, subject))
      problems.push_back(std::move(*problem));
  }
  add_broken_pins(problems, subject, used);
  add_preloads(problems, subject, simulation);
  add_numpy(problems, subject);
  return problems;
}

}  // namespace gpudibs::loader
