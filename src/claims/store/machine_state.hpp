#pragma once

#include <optional>
#include <string>

#include "claims/rules/accounting.hpp"
#include "gpudibs/probe.hpp"
#include "model/needs.hpp"
#include "model/probe_result.hpp"

namespace gpudibs {

/// A machine and its live claims, for a caller that claims nothing.
struct MachineState {
  ProbeResult probed;
  claims::Records claims{};
  std::optional<std::string> folder_error{};  ///< why the claims could not be read, if they could not

  [[nodiscard]] SelectContext context(claims::Purpose purpose) const;
};

MachineState read_machine_state(Needs needs, const Options& options);

}  // namespace gpudibs
