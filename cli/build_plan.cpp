#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "gpudibs/build.hpp"
#include "gpudibs/json.hpp"
#include "platform/child.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array build_plan_options{python_option, json_option};

std::string render(const BuildPlan& plan) {
  std::string lines = plan.reason;
  const auto add = [&](std::string_view key, const std::string& value) {
    lines += text::format("\n  {:<13}  {}", key, text::printable(value));
  };
  if (!plan.toolkit) return lines;
  add("toolkit", text::format("{}, found by {}", plan.toolkit->root, plan.toolkit->found_by));
  if (!plan.cuda) return lines;
  add("compile flags", text::join(plan.compile_flags, " "));
  add("nvcc flags", text::join(plan.nvcc_flags, " "));
  add("link flags", text::join(plan.link_flags, " "));
  add("jobs", std::to_string(plan.jobs));
  return lines;
}

int become_build(const Invocation& invocation) {
  if (invocation.has("json")) throw InputError("--json can't go with a command");
  if (const std::error_code error = platform::check_executable(invocation.job.front()))
    return cannot_run(invocation.job.front(), error);
  const auto [plan, variables] = plan_command(invocation.job, invocation.options());
  warn(plan.warnings);
  say(plan.reason);
  return cannot_run(invocation.job.front(), platform::execute(invocation.job, variables));
}

int run_build_plan(const Invocation& invocation) {
  if (!invocation.operands.empty())
    throw InputError("a command must follow `--`, as in `gpudibs build-plan -- pip install .`");
  if (!invocation.job.empty()) return become_build(invocation);
  const BuildPlan plan = build_plan(std::nullopt, invocation.options());
  warn(plan.warnings);
  print(invocation.has("json") ? to_json(plan) : render(plan));
  return exit_yes;
}

}  // namespace

constexpr Subcommand build_plan_command{
    .name = "build-plan",
    .synopsis = "[OPTIONS] [-- COMMAND...]",
    .summary = "decide how to build with CUDA, or run a build that way",
    .description =
        "Prints how to build with CUDA, or runs COMMAND, such as `pip install`, with the plan's variables "
        "set. It exits 1 at once if that build is bound to fail. With a working toolkit, the plan is for the "
        "visible GPUs, or for the list in TORCH_CUDA_ARCH_LIST or CUDAARCHS. FORCE_CUDA=1 needs no GPU, and "
        "makes a missing toolkit exit 1. FORCE_CPU=1 always gives a CPU build.",
    .options = build_plan_options,
    .takes = Takes::operands_or_job,
    .run = run_build_plan};

}  // namespace gpudibs::cli
