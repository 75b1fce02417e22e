#include "gpudibs/doctor.hpp"

#include <array>

#include "base/names.hpp"
#include "doctor/checks.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
namespace {

/// In the order of the report.
constexpr std::array checks{
    check_driver,      check_start_up,      check_devices,       check_mask,     check_probe_warnings,
    check_environment, check_shared_memory, check_claims_folder, check_toolkits, check_packages,
};

}  // namespace

Findings doctor(const Options& options) {
  CheckInput input{options};
  try {
    input.probed = probe_machine({.ordinals = true, .capability = true}, options);
  } catch (const DriverError& error) {
    input.driver_error = problem_of(error);
  }
  Findings findings;
  for (const auto check : checks) check(findings, input);
  return findings;
}

std::string_view to_string(Severity severity) {
  return Names<Severity, 4>{"severity", {"ok", "note", "warning", "error"}}.of(severity);
}

}  // namespace gpudibs
