#include "loader/load.hpp"

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "loader/evidence.hpp"
#include "loader/metadata.hpp"
#include "loader/remedy.hpp"
#include "loader/simulate.hpp"
#include "platform/environment.hpp"

namespace gpudibs::loader {
namespace {

/// If dropping an entry of LD_PRELOAD or LD_LIBRARY_PATH would let `subject` load, the command that drops it.
std::optional<std::string> remedy_in_variables(const Subject& subject, ElfCache& files,
                                               const SearchPaths& paths) {
  using List = std::vector<std::string> SearchPaths::*;
  for (const auto& [variable, list] : {std::pair<const char*, List>("LD_PRELOAD", &SearchPaths::preloads),
                                       {"LD_LIBRARY_PATH", &SearchPaths::library_path}}) {
    for (const std::string& entry : paths.*list) {
      SearchPaths without = paths;
      std::erase(without.*list, entry);
      if (simulate(subject, files, without).failures.empty())
        return text::format("Run `{}`", text::printable(platform::command_to_remove(variable, entry)));
    }
    SearchPaths without = paths;
    (without.*list).clear();
    if ((paths.*list).size() > 1 && simulate(subject, files, without).failures.empty())
      return text::format("Run `unset {}`", variable);
  }
  return std::nullopt;
}

Problem explain(const Simulation& simulation, const Subject& subject, ElfCache& files,
                const SearchPaths& paths) {
  const std::optional<Place> at_fault = library_at_fault(simulation.failures.front());
  std::string evidence = describe(simulation.failures, at_fault, subject.environment, files);
  if (simulation.in_host) evidence = text::format("{} does not load: {}", Host::name, evidence);
  if (std::optional<std::string> remedy = remedy_in_variables(subject, files, paths))
    return {evidence, std::move(*remedy)};
  const Problem found = diagnose(simulation.failures, at_fault, subject, files);
  return {found.cause.empty() ? evidence : text::format("{}; {}", evidence, found.cause), found.remedy};
}

/// Whether CUDA is simply not installed, for a package whose one build also serves CPUs.
bool is_set_up_for_cpu(const Subject& subject, const Failures& failures) {
  const std::string& missing = failures.front().name;
  return subject.known().works_without_cuda &&
         (missing.starts_with("libcudart.so") || missing.starts_with("libcublas.so"));
}

}  // namespace

Verdict judge(const Subject& subject, ElfCache& files, const SearchPaths& paths) {
  const Simulation simulation = simulate(subject, files, paths);
  Verdict verdict{.error = wrong_files(subject), .needed_the_driver = simulation.needed_the_driver};
  if (verdict.error) return verdict;
  if (simulation.failures.empty()) {
    verdict.error = other_cuda_than_host(subject);
    if (!verdict.error) verdict.warnings = doubts(subject, simulation);
    return verdict;
  }
  Problem problem = explain(simulation, subject, files, paths);
  if (is_set_up_for_cpu(subject, simulation.failures)) {
    verdict.warnings.push_back({"it will run only on the CPU: " + problem.cause, problem.remedy});
  } else if (simulation.in_back_end) {
    verdict.warnings.push_back({"a part of it won't load: " + problem.cause, problem.remedy});
  } else {
    verdict.error = std::move(problem);
  }
  return verdict;
}

}  // namespace gpudibs::loader
