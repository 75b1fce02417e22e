#include "api/internal.hpp"
#include "commands.hpp"

namespace gpudibs::cli {
namespace {

int run_supervise(const Invocation& invocation) {
  background::supervise(invocation.operands);
  return exit_yes;
}

}  // namespace

/// The process that the library starts to keep a claim alive.
constexpr Subcommand supervise_command{
    .name = "supervise", .synopsis = "", .summary = "", .takes = Takes::operands, .run = run_supervise};

}  // namespace gpudibs::cli
