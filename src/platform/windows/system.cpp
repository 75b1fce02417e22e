#include "platform/system.hpp"

#include "platform/windows/native.hpp"

namespace gpudibs::platform {

constexpr Conventions conventions{.folder_separators = "/\\",
                                  .list_separator = ";",
                                  .program_suffix = ".exe",
                                  .python = "python",
                                  .kernel_log = "Event Viewer's System log",
                                  .empty_mask = "-1"};

// A folder under Program Files, since any user could create C:/etc and put a site file there.
std::string system_root() {
  return program_files() + "/gpudibs";
}

std::optional<Problem> why_unavailable(Ability ability) {
  constexpr const char* remedy = "Install gpudibs in WSL2 for that";
  switch (ability) {
    case Ability::claims: return Problem{"claims, jobs and sweeps are not available on Windows", remedy};
    case Ability::binary_checks: return Problem{"packages and libraries can't be checked on Windows", remedy};
    case Ability::cuda_build_plans: break;
  }
  return Problem{"nvcc on Windows needs Microsoft's compiler, for which gpudibs has no plan", remedy};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param,modernize-use-string-view): other systems return it
std::string driver_remedy(std::string /*on_linux*/) {
  return "See that Device Manager shows the GPU as working, then restart, or install NVIDIA's driver again";
}

}  // namespace gpudibs::platform
