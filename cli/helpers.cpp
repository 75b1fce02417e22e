// The commands that the library starts as helper processes.

#include "commands.hpp"
#include "gpudibs/background.hpp"
#include "gpudibs/build.hpp"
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

int run_compile_kernels(const Invocation& invocation) {
  const std::vector<std::string>& files = invocation.operands;
  if (files.size() < 3)
    throw InputError("compile-kernels is started by gpudibs_optional_cuda, and is not for people");
  const Compilation done = compile_kernels(
      {files[0], {files.begin() + 2, files.end()}, invocation.job, files[1], {}, compiler_jobs()});
  static_cast<void>(platform::write_stream(Stream::err, done.log));
  return done.succeeded ? exit_yes : exit_no;
}

}  // namespace

/// CMake's step for a target's kernels: `compile-kernels OUTPUT HOST_COMPILER SOURCE... -- NVCC FLAG...`.
constexpr Subcommand compile_kernels_command{
    .name = "compile-kernels", .takes = Takes::operands_or_job, .run = run_compile_kernels};

/// The helper process that asks CUDA for its device order, since the library never initialises CUDA itself.
constexpr Subcommand cuda_order_command{.name = "cuda-order", .run = run_cuda_order};

/// The helper process that watches a job, or keeps a claim alive.
constexpr Subcommand supervise_command{.name = "supervise", .takes = Takes::operands, .run = run_supervise};

}  // namespace gpudibs::cli
