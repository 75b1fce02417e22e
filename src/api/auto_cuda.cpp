#include <unistd.h>

#include "api/needs.hpp"
#include "gpudibs/errors.hpp"
#include "gpudibs/pick.hpp"
#include "model/request.hpp"
#include "probe/probe.hpp"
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

Decision decide(const AutoCuda& arguments, const Options& options) {
  const Request request = request_of(arguments);
  Needs needs = needs_of(request);
  needs.ordinals = true;
  if (arguments.before) needs.utilization = needs.power = needs.temperature = needs.capability = true;
  const Machine machine = read_machine(needs, options);
  Situation situation{
      .for_this_process = true, .excluded_ordinals = arguments.exclude, .before = arguments.before};
  if (machine.origin == Origin::live) situation.self = ::getpid();
  return select(machine, request, situation);
}

template <class Failure>
Placement fall_back(const AutoCuda& arguments, std::vector<std::string> notes, const std::string& why) {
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
