// doctor's advice on which build of torch to install.

#include <algorithm>

#include "base/format.hpp"
#include "cuda/release.hpp"
#include "doctor/checks.hpp"
#include "fit/gpu_code.hpp"
#include "packages/known/known.hpp"
#include "platform/environment.hpp"

namespace gpudibs {

void suggest_torch(Findings& findings, const CheckInput& input) {
  const Machine& machine = input.machine();
  const std::vector<const Device*> gpus = gpus_to_judge(machine);
  const std::vector<Capability> capabilities = visible_capabilities(machine);
  // The table of builds is for Linux on x86-64. A saved machine does not name its CPU, but shows Arm's GPUs.
  const platform::SystemName system = platform::system_name();
  const bool is_other_system =
      input.saved
          ? std::ranges::any_of(
                gpus, [](const Device* gpu) { return gpu->memory.unified || gpu->hardware.integrated; })
          : system.system != "Linux" || system.processor != "x86_64";
  if (capabilities.empty() || is_other_system) return;
  Finding finding{.area = "torch-build",
                  .severity = Severity::note,
                  .torch_build = packages::torch_build_for({capabilities, loadable_release(machine)})};
  if (!finding.torch_build) {
    finding.evidence = "no one build of torch is known to suit these GPUs and this driver";
  } else {
    const TorchBuild& build = *finding.torch_build;
    finding.evidence = text::format(
        "for a new install of torch, the {} build suits these GPUs and this driver", build.backend);
    finding.remedy =
        text::format("To install it, run `{}`{}", build.uv, build.pip ? " or `" + *build.pip + '`' : "");
  }
  findings.push_back(std::move(finding));
}

}  // namespace gpudibs
