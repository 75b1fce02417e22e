#include <unistd.h>

#include "api/needs.hpp"
#include "api/scene.hpp"
#include "claim/hints.hpp"
#include "gpudibs/errors.hpp"
#include "gpudibs/pick.hpp"
#include "model/request.hpp"
#include "select/select.hpp"
#include "text/format.hpp"

namespace gpudibs {
namespace {

constexpr std::string_view nothing_suitable = "No suitable CUDA devices found";

Request request_of(const AutoCuda& arguments) {
  if (arguments.n < 1) throw InputError(text::format("n must be at least 1, not {}", arguments.n));
  Request request{.count = {1, arguments.n},
                  .by = arguments.criteria,
                  .max_power = arguments.max_power,
                  .max_utilization = arguments.max_utilization,
                  .max_temperature = arguments.max_temperature};
  if (arguments.min_free) request.mem = *arguments.min_free;
  validate(request);
  return request;
}

Decision choose(const Scene& scene, const Request& request, const AutoCuda& arguments) {
  Situation situation = scene.situation(claims::Purpose::auto_cuda);
  situation.for_this_process = true;
  situation.excluded_ordinals = arguments.exclude;
  situation.before = arguments.before;
  if (scene.machine.origin == Origin::live) situation.self = ::getpid();
  if (scene.folder) claims::count_hints(situation.commitments, *scene.folder, scene.names);
  return select(scene.machine, request, situation);
}

/// Callers take turns, so that each sees the hints of those before it.
Decision choose_and_hint(Scene& scene, const Request& request, const AutoCuda& arguments) {
  const claims::Place place = claims::place_of(scene.machine);
  if (claims::has_hint()) {
    Decision again = choose(scene, request, arguments);
    if (!again || claims::renew_hint(place, again)) return again;
  }
  std::optional<claims::Turn> turn;
  try {
    if (!scene.folder) scene.folder = claims::Folder::create(place);
    turn.emplace(*scene.folder);
    scene.rescan();
  } catch (const Error&) {
    scene.folder.reset();
  }
  Decision decision = choose(scene, request, arguments);
  try {
    if (decision && scene.folder) claims::leave_hint(place, decision);
  } catch (const Error&) {
    return decision;  // a hint is only a courtesy
  }
  return decision;
}

Decision decide(const AutoCuda& arguments, const Options& options) {
  const Request request = request_of(arguments);
  Needs needs = needs_of(request);
  needs.ordinals = true;
  if (arguments.before) needs.utilization = needs.power = needs.temperature = needs.capability = true;
  Scene scene = look(needs, options);
  return scene.machine.devices.empty() ? choose(scene, request, arguments)
                                       : choose_and_hint(scene, request, arguments);
}

template <class Failure>
Placement fall_back(const AutoCuda& arguments, const std::vector<std::string>& notes,
                    const std::string& why) {
  std::string message =
      text::format("{}{}: {}", nothing_suitable, arguments.fallback ? ", so using the CPU" : "", why);
  for (const std::string& note : notes) message += "\nNote: " + note;
  if (!arguments.fallback) throw Failure(message);
  return {{"cpu"}, {message}};
}

}  // namespace

Placement auto_cuda(const AutoCuda& arguments, const Options& options) {
  Decision decision;
  try {
    decision = decide(arguments, options);
  } catch (const DriverError& error) {
    return fall_back<DriverError>(arguments, {}, error.what());
  }
  if (!decision) return fall_back<NoDeviceError>(arguments, decision.warnings, explain(decision));

  Placement placement{{}, decision.warnings};
  for (const Picked& picked : decision.picked)
    placement.devices.push_back(device_string(picked.device).value_or(""));
  if (std::cmp_less(placement.devices.size(), arguments.n)) {
    placement.warnings.push_back(text::format("Only {} of the {} devices asked for are suitable: {}",
                                              placement.devices.size(), arguments.n, explain(decision)));
  }
  return placement;
}

}  // namespace gpudibs
