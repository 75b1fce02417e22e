#include "gpudibs/check.hpp"

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "commands.hpp"
#include "gpudibs/json.hpp"
#include "progress.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array check_options{
    Option{"gpu", "LIST", "check against these GPUs, not this machine's: 8.6,9.0,gfx942"},
    Option{"driver", "VERSION",
           "check against this driver: 535.54.03, or 535 for any release of that branch"},
    python_option,
    no_import_option,
    json_option,
};

int run_check(const Invocation& invocation) {
  if (invocation.operands.empty())
    throw InputError("check needs a path, or the name of an installed package");
  Deployment deployment{.driver = invocation.value("driver")};
  for (const std::string& list : invocation.values("gpu")) {
    for (const std::string_view word : text::split(list, ',')) add_gpu(deployment, word);
  }
  std::vector<CheckReport> reports;
  for (const std::string& target : invocation.operands) {
    ProgressLine progress;
    reports.push_back(check(target, deployment, progress.attached_to(invocation.options())));
    progress.wipe();
    if (!invocation.has("json")) print(explain(reports.back()));
  }
  if (invocation.has("json")) print(to_json(reports));
  std::vector<std::string> warnings;
  for (const CheckReport& report : reports) {
    std::ranges::copy_if(report.warnings, std::back_inserter(warnings),
                         [&](const std::string& one) { return std::ranges::count(warnings, one) == 0; });
  }
  warn(warnings);
  return std::ranges::all_of(reports, &CheckReport::ok) ? exit_yes : exit_no;
}

}  // namespace

constexpr Subcommand check_command{
    .name = "check",
    .synopsis = "PATH... [OPTIONS]",
    .summary = "say whether these binaries load here, and run on these GPUs",
    .description =
        "Says whether each PATH loads here and runs on the GPUs. PATH can be a library, a program, an "
        "object, a static archive, a wheel, a folder, or the name of an installed Python package. Such a "
        "package "
        "is imported in a child process, unless another user can write to its environment; of anything else, "
        "no code is run. It exits 1 only if one won't load or won't run.",
    .options = check_options,
    .takes = Takes::operands,
    .run = run_check};

}  // namespace gpudibs::cli
