#include "gpudibs/doctor.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "claims/store/record_file.hpp"
#include "doctor/environment.hpp"
#include "doctor/software.hpp"
#include "model/machine.hpp"
#include "platform/installed.hpp"
#include "probe/probe.hpp"
#include "vendors/nvidia/nvidia.hpp"

namespace gpudibs {
namespace {

using Findings = std::vector<Finding>;

/// Our errors are a cause, and then a remedy after a full stop or a semicolon.
Finding from_message(std::string area, Severity severity, const std::string& message, std::string otherwise) {
  const std::size_t end = std::min(message.find(". "), message.find("; "));
  if (end == std::string::npos) return {std::move(area), severity, message, std::move(otherwise)};
  std::string remedy = message.substr(end + 2);
  remedy.replace(0, 1, text::upper(remedy.substr(0, 1)));
  return {std::move(area), severity, message.substr(0, end), std::move(remedy)};
}

const char* remedy_for_no_gpu() {
  if (in_container())
    return "Start the container with `--gpus all`, and NVIDIA_DRIVER_CAPABILITIES=compute,utility";
  if (platform::setting("SLURM_JOB_ID")) return "Ask Slurm for a GPU with --gres=gpu:N";
  return has_nvidia_on_the_bus()
             ? "An NVIDIA GPU is on the PCI bus: install its driver"
             : "GPU jobs need a GPU and its driver; `gpudibs --demo doctor` shows an example";
}

void examine_driver(Findings& findings, const Machine& machine, const Options& options) {
  if (machine.devices.empty()) {
    findings.push_back(
        {"driver", Severity::error, "no GPU found: " + why_none_visible(machine), remedy_for_no_gpu()});
    return;
  }
  const Driver& driver = machine.driver;
  findings.push_back({"driver", Severity::ok,
                      driver.version ? text::format("version {}, for CUDA up to {}", *driver.version,
                                                    driver.cuda.value_or("unknown"))
                                     : "it answers"});
  const bool needs_libcuda =
      machine.origin == Origin::live && machine.devices.front().vendor == Vendor::nvidia;
  if (needs_libcuda && !platform::find_library(platform::installed_libraries(options), "libcuda")) {
    findings.push_back({"driver", Severity::error, "the GPUs are listed, but libcuda.so.1 is not installed",
                        in_container() ? "Add `compute` to NVIDIA_DRIVER_CAPABILITIES"
                                       : "Install the driver's CUDA library"});
  }
}

void examine_devices(Findings& findings, const Machine& machine) {
  const Decision usable = select(machine, {.count = Count::all()});
  std::size_t healthy = usable.picked.size();
  for (const PassedOver& one : usable.passed_over) {
    const bool unusable = one.reason == Reason::faulty || one.reason == Reason::unavailable;
    if (unusable)
      findings.push_back(from_message("devices", usable ? Severity::warning : Severity::error,
                                      title(one.device) + ": " + one.detail,
                                      "Ask the administrator; gpudibs passes over it"));
    healthy += unusable || one.reason == Reason::hidden ? 0U : 1U;
  }
  if (usable)
    findings.push_back({"devices", Severity::ok,
                        text::format("{} of {} can take work", healthy,
                                     text::count_of(candidates(machine).size(), "device"))});

  const std::size_t visible = visible_candidates(machine).size();
  if (visible == 0) {
    findings.push_back({"mask", Severity::error, why_none_visible(machine),
                        machine.mask ? "Unset it, or name GPUs that `gpudibs status` lists"
                                     : "Ask for access to the GPUs' files in /dev"});
  } else {
    findings.push_back({"mask", Severity::ok,
                        machine.mask
                            ? text::format("{} shows {}", *machine.mask, text::count_of(visible, "device"))
                            : "none is set"});
  }
  for (const std::string& warning : machine.warnings) {
    if (machine.origin == Origin::demo && &warning == &machine.warnings.front()) {
      findings.push_back({"environment", Severity::note, warning});
    } else if (text::contains(warning, "_VISIBLE_DEVICES") || text::contains(warning, "CUDA_DEVICE_ORDER")) {
      findings.push_back(from_message("mask", Severity::warning, warning, "Set it from `gpudibs pick`"));
    } else {
      findings.push_back(from_message("driver", Severity::warning, warning, "See `nvidia-smi` and `dmesg`"));
    }
  }
}

void examine_setting(Findings& findings, const Machine& machine) {
  const Findings caveats = claim_caveats(machine);
  findings.insert(findings.end(), caveats.begin(), caveats.end());
  std::string where = in_container() ? "in a container" : "not in a container";
  if (const std::optional<std::string> job = platform::setting("SLURM_JOB_ID"))
    where += ", in Slurm job " + text::printable(*job);
  if (caveats.empty()) findings.push_back({"environment", Severity::ok, where});
}

void examine_claims(Findings& findings, const Machine& machine) {
  const claims::FolderLocation place = claims::folder_for(machine);
  try {
    const claims::RecordFile trial(place, {"trial-"}, {});
    const std::size_t live = claims::live_claims(claims::Folder::create(place)).size();
    findings.push_back(
        {"claims", Severity::ok,
         text::format("{} works, and has {}", text::printable(place.path), text::count_of(live, "claim"))});
  } catch (const Error& error) {
    findings.push_back(from_message("claims", Severity::error, error.what(), "Set GPUDIBS_DIR"));
  }
}

}  // namespace

Findings doctor(const Options& options) {
  Findings findings;
  Machine machine;
  try {
    machine = read_machine({.ordinals = true, .capability = true}, options);
    examine_driver(findings, machine, options);
  } catch (const DriverError& error) {
    findings.push_back(from_message("driver", Severity::error, error.what(), "See `dmesg`"));
  }
  if (!machine.devices.empty()) examine_devices(findings, machine);
  examine_setting(findings, machine);
  if (!machine.devices.empty()) examine_claims(findings, machine);
  examine_toolkits(findings, machine, options);
  examine_frameworks(findings, machine, options);
  return findings;
}

std::string_view to_string(Severity severity) {
  return Names<Severity, 4>{"severity", {"ok", "note", "warning", "error"}}.of(severity);
}

}  // namespace gpudibs
