#include <array>

#include "commands.hpp"
#include "gpudibs/json.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array snapshot_options{Option{"json", "", "changes nothing: a snapshot is JSON"}};

int run_snapshot(const Invocation& invocation) {
  const Machine machine = probe(invocation.options());
  warn(machine.warnings);
  print(to_json(machine));
  return exit_yes;
}

}  // namespace

constexpr Subcommand snapshot_command{
    .name = "snapshot",
    .summary = "save the machine as JSON, for --from and for bug reports",
    .description = "Prints the machine as JSON, which --from reads. It holds no user names or command lines.",
    .options = snapshot_options,
    .run = run_snapshot};

}  // namespace gpudibs::cli
