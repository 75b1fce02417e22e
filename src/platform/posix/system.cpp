#include "platform/system.hpp"

namespace gpudibs::platform {

constexpr Conventions conventions{.folder_separators = "/",
                                  .list_separator = ":",
                                  .program_suffix = "",
                                  .python = "python3",
                                  .kernel_log = "`dmesg`",
                                  .empty_mask = ""};

std::string system_root() {  // NOLINT(modernize-use-string-view): Windows has to ask for it
  return "";
}

std::optional<Problem> why_unavailable(Ability /*ability*/) {
  return std::nullopt;
}

std::string driver_remedy(std::string on_linux) {
  return on_linux;
}

}  // namespace gpudibs::platform
