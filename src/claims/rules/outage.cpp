#include "claims/rules/outage.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "select/room.hpp"

namespace gpudibs::claims {

std::optional<std::string> awaited_repair(const Error& error, const ClaimRequest& wanted,
                                          const Machine& machine) {
  if (error.kind() == ErrorKind::driver || (error.kind() == ErrorKind::no_device && machine.devices.empty()))
    return "waiting for the driver to return: " + error.cause();
  if (error.kind() != ErrorKind::no_device) return "waiting for a fault to be mended: " + error.cause();
  const Decision decision = select(as_if_empty(machine), wanted.request, wanted.context);
  const auto faulty = std::ranges::find(decision.passed_over, Reason::faulty, &PassedOver::reason);
  if (faulty == decision.passed_over.end()) return std::nullopt;
  return text::format("waiting for GPU {} to work again: {}",
                      label(faulty->device.index, faulty->device.slice), faulty->detail);
}

}  // namespace gpudibs::claims
