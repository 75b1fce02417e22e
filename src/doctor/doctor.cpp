#include "gpudibs/doctor.hpp"

#include <array>

#include "doctor/checks.hpp"
#include "probe/probe.hpp"
#include "probe/saved/saved.hpp"

namespace gpudibs {
namespace {

enum class Scope : std::uint8_t {
  any_machine,
  this_machine,
  python,  ///< the check runs on this machine, and on a snapshot only if the user names a Python
};

struct Check {
  void (*run)(Findings&, const CheckInput&);
  Scope scope;
};

/// All of doctor's checks, in the order in which their findings are reported.
constexpr std::array checks{
    Check{check_driver, Scope::any_machine},
    Check{check_start_up, Scope::this_machine},
    Check{check_persistence, Scope::this_machine},
    Check{check_devices, Scope::any_machine},
    Check{check_device_warnings, Scope::any_machine},
    Check{check_mask, Scope::this_machine},
    Check{check_probe_warnings, Scope::any_machine},
    Check{check_environment, Scope::this_machine},
    Check{check_shared_memory, Scope::this_machine},
    Check{check_claims_folder, Scope::this_machine},
    Check{check_site, Scope::any_machine},
    Check{check_toolkits, Scope::this_machine},
    Check{suggest_torch, Scope::any_machine},
    Check{check_packages, Scope::python},
};

}  // namespace

Findings doctor(const Options& options) {
  const std::optional<std::string> saved = saved_source(options);
  CheckInput input{.options = options, .saved = saved.has_value()};
  try {
    input.probed = saved ? unmasked(read_saved(*saved, options))
                         : probe_without_site({.ordinals = true, .capability = true}, options);
  } catch (const DriverError& error) {
    input.driver_error = problem_of(error);
  }
  Findings findings;
  for (const auto& [run, scope] : checks) {
    if (!saved || scope == Scope::any_machine || (scope == Scope::python && options.python))
      run(findings, input);
  }
  if (saved) {
    findings.push_back({"environment", Severity::note, "only the saved driver and devices were examined",
                        "Run `gpudibs doctor` on that machine for the rest"});
  }
  return findings;
}

}  // namespace gpudibs
