#include "base/format.hpp"
#include "commands.hpp"
#include "gpudibs/claim.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

int run_extend(const Invocation& invocation) {
  if (invocation.operands.size() != 2)
    throw InputError("extend needs the id of a hold and a time, as in `gpudibs extend 3f2a 2h`");
  const Time end =
      extend(invocation.operands[0], parse_duration(invocation.operands[1]), invocation.options());
  const auto left = std::chrono::ceil<std::chrono::seconds>(end - std::chrono::system_clock::now());
  say(text::format("the hold has {} left", format_duration(left)));
  return exit_yes;
}

}  // namespace

constexpr Subcommand extend_command{.name = "extend",
                                    .synopsis = "ID T",
                                    .summary = "make a hold of yours last longer",
                                    .takes = Takes::operands,
                                    .run = run_extend};

}  // namespace gpudibs::cli
