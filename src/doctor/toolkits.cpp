// doctor's checks of CUDA toolkits and host compilers. Only builds need those, so no finding is an error.

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "base/version.hpp"
#include "cuda/release.hpp"
#include "doctor/checks.hpp"
#include "platform/environment.hpp"
#include "platform/ownership.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"
#include "toolchain/targets.hpp"
#include "toolchain/toolkit.hpp"

namespace gpudibs {
namespace {

void check_toolkit(Findings& findings, const Toolkit& toolkit, const Machine& machine) {
  findings.push_back({"toolkit", Severity::ok,
                      text::format("CUDA {} at {}, found by {}", toolkit.version,
                                   text::printable(toolkit.root), toolkit.found_by)});
  if (const auto need = unmet_need(cuda_release_of(machine.driver), major_version(toolkit.version))) {
    findings.push_back({"toolkit", Severity::warning,
                        "what it builds will not run here, since it needs " + *need,
                        "Update the driver, or build with an older toolkit"});
  }
  std::vector<std::string> gaps;
  toolchain::within_toolkit(toolchain::targets_for_gpus(visible_capabilities(machine)), toolkit, gaps);
  for (std::string& gap : gaps)
    findings.push_back(
        {"toolkit", Severity::warning, std::move(gap), "Set CUDA_HOME to a toolkit that knows this GPU"});
  if (const std::optional<Problem> why = platform::why_unavailable(platform::Ability::cuda_build_plans)) {
    findings.push_back(finding_for("compiler", Severity::note, *why));
    return;
  }
  findings.push_back(
      {"compiler", Severity::ok,
       text::format("CUDA {} supports {}", toolkit.version, text::printable(toolkit.host_compiler))});
}

/// An nvcc that a Python environment brought along is run only where its packages would be imported.
std::optional<std::string> why_not_to_run(const std::string& nvcc, const Options& options) {
  const std::optional<std::string> conda = platform::get_nonempty_env("CONDA_PREFIX");
  if (!text::contains(nvcc, "-packages/") && !(conda && nvcc.starts_with(*conda))) return std::nullopt;
  if (options.no_import) return "it is a package's code";
  const std::optional<std::string> exposed = platform::writable_by_others(nvcc);
  return exposed ? std::optional("another user can write to " + text::printable(*exposed)) : std::nullopt;
}

}  // namespace

void check_toolkits(Findings& findings, const CheckInput& input) {
  const std::size_t before = findings.size();
  for (const toolchain::Candidate& candidate : toolchain::toolkit_candidates(input.options)) {
    if (!candidate.chosen && !platform::real_path(candidate.nvcc)) continue;
    if (const std::optional<std::string> why = why_not_to_run(candidate.nvcc, input.options)) {
      findings.push_back({"toolkit", Severity::note,
                          text::format("{} was not run, since {}", text::printable(candidate.nvcc), *why)});
      continue;
    }
    const toolchain::ToolkitResult found =
        toolchain::examine(candidate, toolchain::Proof::needed, input.options);
    if (found.toolkit) {
      check_toolkit(findings, *found.toolkit, input.machine());
    } else if (found.compiler_at_fault) {
      findings.push_back({"compiler", Severity::warning, found.failure,
                          "Until then, builds with this toolkit are for the CPU"});
    } else {
      findings.push_back(
          {"toolkit", Severity::warning, text::format("{}: {}", candidate.found_by, found.failure),
           candidate.chosen ? "Point it at a CUDA toolkit, or unset it" : "Install that toolkit again"});
    }
    for (const std::string& warning : found.warnings)
      findings.push_back({"compiler", Severity::warning, warning, "Set CUDAHOSTCXX to a compiler that fits"});
  }
  if (findings.size() == before)
    findings.push_back(
        {"toolkit", Severity::note, "there is no CUDA toolkit", "Only building CUDA code needs one"});
}

}  // namespace gpudibs
