#include "commands.hpp"
#include "gpudibs/claim.hpp"

namespace gpudibs::cli {
namespace {

int run_release(const Invocation& invocation) {
  if (invocation.operands.empty())
    throw InputError("release needs the id of a hold. `gpudibs status` lists them");
  for (const std::string& id : invocation.operands) release(id, invocation.options());
  return exit_yes;
}

}  // namespace

constexpr Command release_command{.name = "release",
                                  .synopsis = "ID...",
                                  .summary = "end a hold of your own, named by its id or the start of it",
                                  .takes = Takes::operands,
                                  .run = run_release};

}  // namespace gpudibs::cli
