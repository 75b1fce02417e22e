#include "gpudibs/run.hpp"

#include <array>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array run_options{
    timeout_option,
    no_wait_option,
    Option{"fallback", "", "if no GPU can be had, or none in time, warn and run with none"},
    label_option,
    yield_option,
    time_limit_option,
    grace_option,
    release_if_idle_option,
    uuid_option,
    Option{"explain", "", "say why each GPU was picked or passed over"},
};

int become_job(const Invocation& invocation) {
  if (invocation.job.empty()) throw InputError("run needs a command, as in `gpudibs run -- python train.py`");
  bool waited = false;
  Options source = invocation.options();
  source.on_wait = [&](const std::string& message) {
    waited = true;
    say(message);
  };
  const auto announce = [&](const Decision& decision) {
    warn(decision.warnings);
    if (!decision) {
      warn({"running without a GPU: " + decision.summary});
    } else if (invocation.has("explain")) {
      say(explain(decision));
    } else if (waited) {
      say(decision.summary);
    }
  };
  const std::error_code error = run(invocation.request(),
                                    {.command = invocation.job,
                                     .timeout = invocation.timeout(),
                                     .fallback = invocation.has("fallback"),
                                     .naming = invocation.naming(),
                                     .on_start = announce,
                                     .terms = invocation.terms()},
                                    source);
  return cannot_run(invocation.job.front(), error);
}

}  // namespace

int cannot_run(const std::string& program, std::error_code error) {
  constexpr int exit_not_executable = 126;
  constexpr int exit_not_found = 127;
  say(text::format("can't run {}: {}", text::quote(program), error.message()));
  return error == std::errc::no_such_file_or_directory ? exit_not_found : exit_not_executable;
}

constexpr Subcommand run_command{
    .name = "run",
    .synopsis = "[REQUEST] [OPTIONS] -- COMMAND...",
    .summary = "wait for GPUs, claim them, and become the command",
    .description =
        "Waits for GPUs, claims them, and becomes COMMAND. The claim is on whole, idle GPUs unless --mem or "
        "--per-gpu is given, and ends with the job. The exit status is the job's, or 124 if not granted in "
        "time, 125 for another failure of gpudibs, and 126 or 127 if the command can't be run.",
    .options = run_options,
    .most_used = "count mem per-gpu timeout no-wait",
    .takes_request = true,
    .takes = Takes::job,
    .run = become_job};

}  // namespace gpudibs::cli
