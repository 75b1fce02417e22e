#include "commands.hpp"
#include "gpudibs/claim.hpp"
#include "terminal.hpp"

namespace gpudibs::cli {
namespace {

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

constexpr Subcommand release_command{
    .name = "release",
    .synopsis = "ID...",
    .summary = "end a hold, named by its id or the start of it; root can end anybody's",
    .takes = Takes::operands,
    .run = run_release};

}  // namespace gpudibs::cli
