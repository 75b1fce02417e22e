#include <array>

#include "api/internal.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "commands.hpp"
#include "gpudibs/claim.hpp"
#include "gpudibs/json.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

constexpr std::array hold_options{
    Option{"during", "T", "keep the GPUs for so long: 30m or 2h"},
    Option{"pid", "PID", "claim the GPUs that this process uses, until it ends"},
    timeout_option,
    no_wait_option,
    label_option,
    yield_option,
    time_limit_option,
    grace_option,
    release_if_idle_option,
    json_option,
};

int parse_pid(std::string_view word) {
  if (const std::optional<int> pid = text::to_integer(word)) return *pid;
  throw InputError(text::quote(word) + " is not a process id");
}

int run_hold(const Invocation& invocation) {
  invocation.refuse_together("during", "pid");
  invocation.refuse_together("during", "time-limit");
  invocation.refuse_together("count", "pid");
  invocation.refuse_together("timeout", "pid");
  const std::optional<Seconds> during = invocation.parsed("during", parse_duration);
  const std::optional<int> pid = invocation.parsed("pid", parse_pid);
  if (!during && !pid) throw InputError("hold needs --during T or --pid PID");
  const Hold held =
      during ? hold(invocation.request(), *during, invocation.timeout(), invocation.options(),
                    invocation.terms())
             : hold_process(pid.value_or(0), invocation.request(), invocation.options(), invocation.terms());
  warn(held.decision.warnings);
  say(text::format("holding GPU {} {}; `gpudibs release {}` ends it sooner",
                   picked_labels(held.decision, ", "),
                   during ? "for " + format_duration(*during) : "until the process ends", held.id));
  print(invocation.has("json") ? to_json(held) : held.id);
  return exit_yes;
}

}  // namespace

constexpr Subcommand hold_command{
    .name = "hold",
    .synopsis = "[REQUEST] --during T | --pid PID",
    .summary = "claim GPUs for a notebook, or for a job that already runs",
    .description =
        "Prints the id of the claim. Others pass over GPUs that are held --during "
        "a time, and your own picks and runs go there first.",
    .options = hold_options,
    .takes_request = true,
    .run = run_hold};

}  // namespace gpudibs::cli
