#include "gpudibs/pick.hpp"

#include <unistd.h>

#include "api/needs.hpp"
#include "gpudibs/status.hpp"
#include "model/request.hpp"
#include "probe/probe.hpp"
#include "select/select.hpp"

namespace gpudibs {
namespace {

Decision decide(const Request& request, const Options& options, bool ordinals) {
  validate(request);
  Needs needs = needs_of(request);
  needs.ordinals = ordinals;
  const Machine machine = read_machine(needs, options);
  Situation situation;
  if (ordinals && machine.origin == Origin::live) situation.self = ::getpid();
  return select(machine, request, situation);
}

}  // namespace

Decision pick(const Request& request, const Options& options) {
  return decide(request, options, true);
}

Decision pick_for_child(const Request& request, const Options& options) {
  return decide(request, options, false);
}

Status status(const Options& options) {
  Status status{.machine = probe(options)};
  status.next_pick = select(status.machine, {});
  return status;
}

}  // namespace gpudibs
