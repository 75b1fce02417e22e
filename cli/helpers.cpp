// The commands that the library starts as helper processes.

#include "commands.hpp"
#include "gpudibs/background.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

int run_cuda_order(const Invocation& /*invocation*/) {
  print(report_cuda_order());
  return exit_yes;
}

int run_supervise(const Invocation& invocation) {
  run_supervisor(invocation.operands);
  return exit_yes;
}

}  // namespace

/// The helper process that asks CUDA for its device order, since the library never initialises CUDA itself.
constexpr Subcommand cuda_order_command{.name = "cuda-order", .run = run_cuda_order};

/// The helper process that watches a job, or keeps a claim alive.
constexpr Subcommand supervise_command{.name = "supervise", .takes = Takes::operands, .run = run_supervise};

}  // namespace gpudibs::cli
