// doctor's checks of the driver, the devices and the mask of visible GPUs.

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "doctor/checks.hpp"
#include "doctor/environment.hpp"
#include "model/machine.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"
#include "probe/probe.hpp"
#include "probe/site.hpp"
#include "vendors/backend.hpp"
#include "vendors/host_memory.hpp"

namespace gpudibs {
namespace {

std::string see_the_log() {
  return text::format("See {}", platform::conventions.kernel_log);
}

std::string remedy_for_no_gpu() {
  if (in_container())
    return "Start the container with `--gpus all`, and NVIDIA_DRIVER_CAPABILITIES=compute,utility";
  if (const std::optional<SchedulerJob> job = scheduler_job()) return job->how_to_ask;
  for (const Backend* backend : backends()) {
    if (backend->is_on_the_bus())
      return text::format("An {} GPU is on the PCI bus: install its driver",
                          text::upper(to_string(backend->vendor)));
  }
  return "GPU jobs need a GPU and its driver; `gpudibs --demo doctor` shows an example";
}

std::string remedy_for_none_visible(const Machine& machine) {
  // In a scheduler's job, never advise unsetting CUDA_VISIBLE_DEVICES: the job would take other jobs' GPUs.
  if (const std::optional<SchedulerJob> job = scheduler_job()) return job->how_to_ask;
  return machine.mask ? "Unset it, or name GPUs that `gpudibs status` lists"
                      : "Ask for access to the GPUs' files in /dev";
}

/// Whether the machine seems to be a shared server: it has several GPUs, or a site file (/etc/gpudibs.json).
bool seems_shared(const CheckInput& input) {
  const auto is_discrete = [](const Device* gpu) { return !gpu->hardware.integrated; };
  try {
    return std::ranges::count_if(candidates(input.machine()), is_discrete) > 1 ||
           !load_site(input.options).path.empty();
  } catch (const InputError&) {
    return true;  // the site file exists but is invalid, which check_site reports
  }
}

}  // namespace

void check_driver(Findings& findings, const CheckInput& input) {
  const Machine& machine = input.machine();
  const bool has_none = input.driver_error || machine.devices.empty();
  const std::size_t before = findings.size();
  for (const Backend* backend : backends()) {
    for (const Problem& problem : input.saved ? std::vector<Problem>() : backend->why_cards_are_lacking())
      findings.push_back(finding_for("driver", has_none ? Severity::error : Severity::warning, problem));
  }
  // A card that another driver holds does not explain a driver that is loaded and broken.
  if (has_none && findings.size() > before && !platform::exists(platform::system_path("sys/module/nvidia")))
    return;
  if (input.driver_error) {
    findings.push_back(finding_for("driver", Severity::error, *input.driver_error, see_the_log()));
    return;
  }
  if (machine.devices.empty()) {
    findings.push_back({"driver", Severity::error, "no GPU found: " + why_none_visible(machine),
                        input.saved ? "GPU jobs need a GPU and its driver" : remedy_for_no_gpu()});
    return;
  }
  const Driver& driver = machine.driver;
  findings.push_back({"driver", Severity::ok,
                      driver.version ? text::format("version {}, for CUDA up to {}", *driver.version,
                                                    driver.cuda.value_or("unknown"))
                                     : "it answers"});
}

void check_start_up(Findings& findings, const CheckInput& input) {
  const Machine& machine = input.machine();
  for (const Backend* backend : backends()) {
    if (backend->why_jobs_wont_start == nullptr ||
        std::ranges::count(visible_candidates(machine), backend->vendor, &Device::vendor) == 0)
      continue;
    platform::Deadline deadline(driver_timeout(), input.options);
    const std::optional<Problem> problem =
        backend->why_jobs_wont_start(machine.driver, in_container(), deadline);
    findings.push_back(problem ? finding_for("driver", Severity::error, *problem, see_the_log())
                               : Finding{"driver", Severity::ok, "a new process can start computing"});
  }
}

void check_persistence(Findings& findings, const CheckInput& input) {
  if (!seems_shared(input)) return;
  for (const Backend* backend : backends()) {
    if (backend->why_starts_are_slow == nullptr || !has_devices_of(input.machine(), backend->vendor))
      continue;
    try {
      if (const std::optional<Problem> why = backend->why_starts_are_slow({driver_timeout(), input.options}))
        findings.push_back(finding_for("driver", Severity::note, *why));
    } catch (const DriverError& error) {
      findings.push_back(finding_for("driver", Severity::error, problem_of(error), see_the_log()));
    }
  }
}

void check_devices(Findings& findings, const CheckInput& input) {
  const Decision usable = select(input.machine(), {.count = Count::all()});
  std::size_t healthy = usable.picked.size();
  for (const PassedOver& one : usable.passed_over) {
    const bool unusable = one.reason == Reason::faulty || one.reason == Reason::unavailable;
    if (unusable) {
      findings.push_back({"devices", usable ? Severity::warning : Severity::error,
                          title(one.device) + ": " + one.detail,
                          one.device.remedy.value_or("Ask the administrator; gpudibs passes over it")});
    }
    healthy += unusable || one.reason == Reason::hidden ? 0U : 1U;
  }
  if (!usable) return;
  findings.push_back({"devices", Severity::ok,
                      text::format("{} of {} can take work", healthy,
                                   text::count_of(candidates(input.machine()).size(), "device"))});
}

void check_device_warnings(Findings& findings, const CheckInput& input) {
  for (const Device& gpu : input.machine().devices) {
    if (!gpu.visibility.visible) continue;
    for (const Problem& warning : gpu.warnings)
      findings.push_back({"devices", Severity::warning, title(gpu) + ": " + warning.cause, warning.remedy});
    if (gpu.memory.cache >= notable_file_cache) {
      findings.push_back(
          {"devices", Severity::warning,
           text::format(
               "{}: {} of its memory is file cache, which counts as free, though reclaiming it can fail",
               title(gpu), format_size(gpu.memory.cache.value_or(0))),
           drop_file_cache});
    }
  }
}

void check_mask(Findings& findings, const CheckInput& input) {
  const Machine& machine = input.machine();
  if (machine.devices.empty()) return;
  const std::size_t visible = visible_candidates(machine).size();
  if (visible == 0) {
    findings.push_back(
        {"mask", Severity::error, why_none_visible(machine), remedy_for_none_visible(machine)});
    return;
  }
  findings.push_back({"mask", Severity::ok,
                      machine.mask
                          ? text::format("{} shows {}", *machine.mask, text::count_of(visible, "device"))
                          : "none is set"});
}

void check_probe_warnings(Findings& findings, const CheckInput& input) {
  for (const auto& [area, problem] : input.probed.warnings) {
    switch (area) {
      case Warning::Area::source:
        findings.push_back(finding_for("environment", Severity::note, problem));
        break;
      case Warning::Area::devices:
        findings.push_back(finding_for("devices", Severity::warning, problem));
        break;
      case Warning::Area::mask:
        findings.push_back(
            finding_for("mask", Severity::warning, problem,
                        scheduler_job() ? "Leave it as the scheduler set it" : "Set it from `gpudibs pick`"));
        break;
      case Warning::Area::site: break;  // check_site reports these
      case Warning::Area::driver:
        findings.push_back(
            finding_for("driver", Severity::warning, problem,
                        text::format("See `nvidia-smi` and {}", platform::conventions.kernel_log)));
        break;
    }
  }
}

}  // namespace gpudibs
