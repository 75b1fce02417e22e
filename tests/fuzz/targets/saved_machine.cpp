#include "gpudibs/decision.hpp"
#include "gpudibs/json.hpp"
#include "gpudibs/probe.hpp"
#include "probe/probe.hpp"
#include "target.hpp"

void gpudibs::fuzz(std::string_view input) {
  ProbeResult probed{parse_machine(input)};
  const Machine& machine = probed.machine;
  const std::string snapshot = to_json(machine);
  try {
    require(parse_machine(snapshot).devices.size() == machine.devices.size());
  } catch (const Error&) {
    require(false);  // what we write, we can read
  }
  const Options options;
  platform::Deadline deadline(Seconds(30), options);
  apply_masks(probed, {.ordinals = true}, deadline);
  for (const Request& request : {Request{}, Request{.count = 2, .mem = Size::percent(10)},
                                 Request{.count = Count::all(), .idle = true}}) {
    const Decision decision = select(machine, request);
    require(!explain(decision).empty() && !to_json(decision).empty());
    unless_refused([&] { environment(decision); });
  }
}
