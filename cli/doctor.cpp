#include "gpudibs/doctor.hpp"

#include <algorithm>
#include <array>

#include "commands.hpp"
#include "gpudibs/json.hpp"
#include "progress.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array doctor_options{python_option, no_import_option, json_option};

std::string render(const Finding& finding, bool with_remedy) {
  constexpr std::array styles{Style::green, Style::dim, Style::yellow, Style::red};
  constexpr std::size_t indent = 22;
  const std::size_t width = std::max<std::size_t>(columns(Stream::out), 80);
  std::string lines =
      paint(left(to_string(finding.severity), 9), styles.at(static_cast<std::size_t>(finding.severity))) +
      left(finding.area, 12) + ' ' + wrap(finding.evidence, indent, width);
  if (with_remedy && !finding.remedy.empty())
    lines += '\n' + std::string(indent - 2, ' ') + "→ " + wrap(finding.remedy, indent, width);
  return lines;
}

int run_doctor(const Invocation& invocation) {
  ProgressLine progress;
  const std::vector<Finding> findings = doctor(progress.attached_to(invocation.options()));
  progress.wipe();
  if (invocation.has("json")) {
    print(to_json(findings));
  } else {
    // Neighbouring findings that share a remedy show it once, after the last of them.
    for (auto at = findings.begin(); at != findings.end(); ++at)
      print(render(*at, at + 1 == findings.end() || (at + 1)->remedy != at->remedy));
  }
  return std::ranges::count(findings, Severity::error, &Finding::severity) == 0 ? exit_yes : exit_no;
}

}  // namespace

constexpr Subcommand doctor_command{
    .name = "doctor",
    .synopsis = "[OPTIONS]",
    .summary = "say what is wrong with this machine's set-up, and the remedy",
    .description =
        "Examines the driver, whether CUDA starts, the devices, the mask, the container or job, the claims "
        "folder, toolkits, compilers, and whether each installed GPU package loads and runs. It imports "
        "those packages as check does, and tries each framework on a GPU if one is free. It exits 1 only for "
        "what would stop a GPU job.",
    .options = doctor_options,
    .run = run_doctor};

}  // namespace gpudibs::cli
