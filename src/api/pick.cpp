#include "gpudibs/pick.hpp"

#include "claims/store/machine_state.hpp"
#include "fit/filter.hpp"
#include "model/request.hpp"
#include "platform/process.hpp"
#include "select/select.hpp"

namespace gpudibs {
namespace {

Decision decide(const Request& request, const Options& options, bool ordinals) {
  validate(request);
  Needs needs = needs_of(request);
  needs.add({.ordinals = ordinals});
  // Scanning binaries can be slow, so it comes before the readings, which should be fresh.
  BinaryFilter why_binary_fails = binary_filter(request, options);
  MachineState state = read_machine_state(needs, options);
  Machine& machine = state.probed.machine;
  if (state.folder_error) machine.warnings.push_back("claims are not counted, since " + *state.folder_error);
  SelectContext context = state.context(claims::Purpose::pick);
  context.why_binary_fails = std::move(why_binary_fails);
  if (ordinals && machine.origin == Origin::live) context.self = platform::own_pid();
  return select(machine, request, context);
}

}  // namespace

Decision pick(const Request& request, const Options& options) {
  return decide(request, options, true);
}

Decision pick_for_child(const Request& request, const Options& options) {
  return decide(request, options, false);
}

}  // namespace gpudibs
