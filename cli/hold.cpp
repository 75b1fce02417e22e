// The commands that make and manage holds: reservations of GPUs that outlive the command.

#include <array>

#include "base/format.hpp"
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

int run_hold(const Invocation& invocation) {
  invocation.refuse_together("during", "pid");
  invocation.refuse_together("during", "time-limit");
  invocation.refuse_together("count", "pid");
  invocation.refuse_together("timeout", "pid");
  const std::optional<Seconds> during = invocation.parsed("during", parse_duration);
  const std::optional<int> pid = invocation.parsed("pid", parse_whole_number);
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

int run_extend(const Invocation& invocation) {
  if (invocation.operands.size() != 2)
    throw InputError("extend needs the id of a hold and a time, as in `gpudibs extend 3f2a 2h`");
  const Time end =
      extend(invocation.operands[0], parse_duration(invocation.operands[1]), invocation.options());
  say("the hold has " + time_left(end - std::chrono::system_clock::now()));
  return exit_yes;
}

int run_release(const Invocation& invocation) {
  if (invocation.operands.empty())
    throw InputError("release needs the id of a hold", "`gpudibs status` lists them");
  const Options options = invocation.options();
  int status = exit_yes;
  for (const std::string& id : invocation.operands) {
    try {
      release(id, options);
    } catch (const InputError& error) {
      say(error.what());
      status = exit_bad_input;
    }
  }
  return status;
}

}  // namespace

constexpr Subcommand hold_command{.name = "hold",
                                  .synopsis = "[REQUEST] --during T | --pid PID",
                                  .summary = "claim GPUs for a notebook, or for a job that already runs",
                                  .description =
                                      "Prints the id of the claim. Others pass over GPUs that are held "
                                      "--during a time, and your own picks and runs go there first.",
                                  .options = hold_options,
                                  .most_used = "during pid count mem",
                                  .takes_request = true,
                                  .run = run_hold};

constexpr Subcommand extend_command{.name = "extend",
                                    .synopsis = "ID T",
                                    .summary = "make a hold of yours last longer",
                                    .takes = Takes::operands,
                                    .run = run_extend};

constexpr Subcommand release_command{
    .name = "release",
    .synopsis = "ID...",
    .summary = "end a hold, named by its id or the start of it; root can end anybody's",
    .takes = Takes::operands,
    .run = run_release};

}  // namespace gpudibs::cli
