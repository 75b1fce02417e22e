#include <array>

#include "commands.hpp"
#include "gpudibs/json.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array options{Option{"json", "", "changes nothing: a snapshot is JSON"}};

int run(const Invocation& invocation) {
  const Machine machine = probe(invocation.options());
  warn(machine.warnings);
  print(to_json(machine));
  return exit_yes;
}

}  // namespace

constexpr Command snapshot_command{
    .name = "snapshot",
    .synopsis = "",
    .summary = "save the machine as JSON, for --from and for bug reports",
    .description = "Prints the machine as JSON, which --from reads. It holds no user names or command lines.",
    .options = options,
    .run = run};

}  // namespace gpudibs::cli
