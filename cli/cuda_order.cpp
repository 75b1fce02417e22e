#include "commands.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

int run_cuda_order(const Invocation& /*invocation*/) {
  print(report_cuda_order());
  return exit_yes;
}

}  // namespace

/// The helper that the library starts where it must ask CUDA, which it never initialises in its caller.
constexpr Subcommand cuda_order_command{
    .name = "cuda-order", .synopsis = "", .summary = "", .run = run_cuda_order};

}  // namespace gpudibs::cli
