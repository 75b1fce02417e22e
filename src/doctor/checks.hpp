#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "gpudibs/doctor.hpp"
#include "model/probe_result.hpp"

// To add a check: declare it here, write it in a file of this folder, and add it to the list in doctor.cpp.
namespace gpudibs {

using Findings = std::vector<Finding>;

/// What each of doctor's checks is given: the user's options and the machine as it was read.
struct CheckInput {
  const Options& options;
  ProbeResult probed{};  ///< the machine, with no devices if the driver is broken
  std::optional<Problem> driver_error{};
  bool saved = false;  ///< the machine was read from a file, so it is not the one we run on

  [[nodiscard]] const Machine& machine() const { return probed.machine; }
};

/// Makes a finding from a problem, using `default_remedy` if the problem has no remedy.
inline Finding finding_for(std::string area, Severity severity, const Problem& problem,
                           const std::string& default_remedy = "") {
  return {std::move(area), severity, problem.cause, problem.remedy.empty() ? default_remedy : problem.remedy};
}

void check_driver(Findings& findings, const CheckInput& input);
void check_start_up(Findings& findings, const CheckInput& input);
void check_persistence(Findings& findings, const CheckInput& input);
void check_devices(Findings& findings, const CheckInput& input);
void check_device_warnings(Findings& findings, const CheckInput& input);
void check_mask(Findings& findings, const CheckInput& input);
void check_probe_warnings(Findings& findings, const CheckInput& input);
void check_environment(Findings& findings, const CheckInput& input);
void check_shared_memory(Findings& findings, const CheckInput& input);
void check_claims_folder(Findings& findings, const CheckInput& input);
void check_site(Findings& findings, const CheckInput& input);
void check_toolkits(Findings& findings, const CheckInput& input);
void suggest_torch(Findings& findings, const CheckInput& input);
void check_packages(Findings& findings, const CheckInput& input);

}  // namespace gpudibs
