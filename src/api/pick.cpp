#include "gpudibs/pick.hpp"

#include <unistd.h>

#include "api/machine_state.hpp"
#include "api/needs.hpp"
#include "check/check.hpp"
#include "model/request.hpp"
#include "select/select.hpp"

namespace gpudibs {
namespace {

Decision decide(const Request& request, const Options& options, bool ordinals) {
  validate(request);
  Needs needs = needs_of(request);
  needs.ordinals = ordinals;
  BinaryFilter why_binary_fails =
      binary_filter(request, options);  // it can be slow, and the readings should be fresh
  MachineState state = look(needs, options);
  if (state.trouble) state.machine.warnings.push_back("claims are not counted, since " + *state.trouble);
  SelectContext context = state.context(claims::Purpose::pick);
  context.why_binary_fails = std::move(why_binary_fails);
  if (ordinals && state.machine.origin == Origin::live) context.self = ::getpid();
  return select(state.machine, request, context);
}

}  // namespace

Decision pick(const Request& request, const Options& options) {
  return decide(request, options, true);
}

Decision pick_for_child(const Request& request, const Options& options) {
  return decide(request, options, false);
}

}  // namespace gpudibs
