#include "api/internal.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "gpudibs/json.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array results_options{sort_option, json_option};

int run_results(const Invocation& invocation) {
  if (invocation.operands.size() > 1) throw InputError("results takes one folder");
  invocation.refuse_together("json", "sort");
  const SweepReport report =
      results(invocation.operands.empty() ? std::nullopt : std::optional(invocation.operands.front()));
  if (invocation.has("json")) {
    print(to_json(report));
    return exit_yes;
  }
  if (invocation.operands.empty()) say("the newest sweep here is " + text::printable(report.folder));
  if (report.stopped) say("this sweep has stopped, with jobs left to run. Run it again to resume it");
  const sweeps::Summary table = sweeps::tabulate(report, invocation.value("sort"));
  print(grid(table.rows, std::string::npos) + (table.text.empty() ? "" : "\n\n" + table.text));
  return exit_yes;
}

}  // namespace

constexpr Subcommand results_command{
    .name = "results",
    .synopsis = "[FOLDER] [--sort NAME | --json]",
    .summary = "show the parameters and results of a sweep, also while it runs",
    .description =
        "Shows a sweep's parameters and results, and then the earlier results "
        "in its folder. FOLDER defaults to the newest sweep here.",
    .options = results_options,
    .takes = Takes::operands,
    .run = run_results};

}  // namespace gpudibs::cli
