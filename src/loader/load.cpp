#include "loader/load.hpp"

#include "base/format.hpp"
#include "cuda/libraries.hpp"
#include "loader/evidence.hpp"
#include "loader/metadata.hpp"
#include "loader/remedy.hpp"
#include "loader/roots.hpp"
#include "loader/simulate.hpp"
#include "platform/environment.hpp"

namespace gpudibs::loader {
namespace {

/// If dropping an entry of LD_PRELOAD or LD_LIBRARY_PATH would let `subject` load, the command that drops it.
std::optional<std::string> command_to_unshadow(const Subject& subject, ElfCache& files,
                                               const SearchPaths& paths) {
  using List = std::vector<std::string> SearchPaths::*;
  for (const auto& [variable, list] : {std::pair<const char*, List>("LD_PRELOAD", &SearchPaths::preloads),
                                       {"LD_LIBRARY_PATH", &SearchPaths::library_path}}) {
    for (const std::string& entry : paths.*list) {
      SearchPaths without = paths;
      std::erase(without.*list, entry);
      if (simulate(subject, files, without).failures.empty())
        return platform::command_to_remove(variable, entry);
    }
    SearchPaths without = paths;
    (without.*list).clear();
    if ((paths.*list).size() > 1 && simulate(subject, files, without).failures.empty())
      return text::format("unset {}", variable);
  }
  return std::nullopt;
}

Fault explain(const Simulation& simulation, const Subject& subject, ElfCache& files,
              const SearchPaths& paths) {
  const std::optional<Place> at_fault = library_at_fault(simulation.failures.front());
  const std::string evidence = describe(simulation.failures, at_fault, subject.environment, files);
  const std::optional<std::string> command = command_to_unshadow(subject, files, paths);
  Fault fault = command ? Fault{.fixes = {{.commands = {*command}}}}
                        : diagnose(simulation.failures, at_fault, subject, files);
  fault.cause = fault.cause.empty() ? evidence : text::format("{}; {}", evidence, fault.cause);
  if (simulation.in_host) fault.module = Host::name;
  return fault;
}

/// Whether a failure is in a part that a package which is seen to import does not need for its GPU work.
bool is_in_spare_part(const Subject& subject, const Failure& failure, ElfCache& files) {
  return subject.imports && !subject.known().is_framework() && !failure.requester.path.empty() &&
         !is_gpu_file(failure.requester.path, files) && find_cuda_library(failure.name) == nullptr;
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
  Verdict verdict{.error = wrong_files(subject, files), .needed_the_driver = simulation.needed_the_driver};
  if (verdict.error) return verdict;
  if (simulation.failures.empty()) {
    verdict.error = mixed_cuda(subject, simulation);
    if (!verdict.error) verdict.warnings = doubts(subject, simulation);
    return verdict;
  }
  Fault fault = explain(simulation, subject, files, paths);
  if (is_set_up_for_cpu(subject, simulation.failures)) {
    fault.cause.insert(0, "it will run only on the CPU: ");
    verdict.warnings.push_back(std::move(fault));
  } else if (simulation.in_back_end || is_in_spare_part(subject, simulation.failures.front(), files)) {
    fault.cause.insert(0, "a part of it won't load: ");
    verdict.warnings.push_back(std::move(fault));
  } else {
    verdict.error = std::move(fault);
  }
  return verdict;
}

}  // namespace gpudibs::loader
