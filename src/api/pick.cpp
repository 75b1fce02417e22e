#include "gpudibs/pick.hpp"

#include <unistd.h>

#include "api/needs.hpp"
#include "api/scene.hpp"
#include "diagnose/check.hpp"
#include "model/request.hpp"
#include "select/select.hpp"

namespace gpudibs {
namespace {

Decision decide(const Request& request, const Options& options, bool ordinals) {
  validate(request);
  Needs needs = needs_of(request);
  needs.ordinals = ordinals;
  WhyUnfit why_unfit = binary_filter(request, options);  // it can be slow, and the readings should be fresh
  Scene scene = look(needs, options);
  if (scene.trouble) scene.machine.warnings.push_back("claims are not counted, since " + *scene.trouble);
  Situation situation = scene.situation(claims::Purpose::pick);
  situation.why_unfit = std::move(why_unfit);
  if (ordinals && scene.machine.origin == Origin::live) situation.self = ::getpid();
  return select(scene.machine, request, situation);
}

}  // namespace

Decision pick(const Request& request, const Options& options) {
  return decide(request, options, true);
}

Decision pick_for_child(const Request& request, const Options& options) {
  return decide(request, options, false);
}

}  // namespace gpudibs
