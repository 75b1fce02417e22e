#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gpudibs/errors.hpp"

// How the systems differ, for code that need not know which one it is on.
namespace gpudibs::platform {

struct Conventions {
  std::string_view folder_separators;
  std::string_view list_separator;  ///< what separates the folders in PATH
  const char* program_suffix;
  const char* python;      ///< the usual name of Python's command
  const char* kernel_log;  ///< where the kernel's messages are, as words to follow "see"
  const char* empty_mask;  ///< a GPU mask that hides all GPUs; on Windows, "" would unset the variable
};

extern const Conventions conventions;

/// The prefix of system paths such as /etc: empty on POSIX, and an administrators' folder on Windows.
std::string system_root();

/// The features that gpudibs has only on some systems.
enum class Ability : std::uint8_t {
  claims,         ///< claims, and the jobs, holds and sweeps that need them
  binary_checks,  ///< reading what a package or a library was built for
  cuda_build_plans,
};

/// Why this system lacks the feature; nothing if it has it.
std::optional<Problem> why_unavailable(Ability ability);

/// Throws Error if this system lacks the feature.
inline void require(Ability ability) {
  if (const std::optional<Problem> why = why_unavailable(ability)) throw Error(why->cause, why->remedy);
}

/// The remedy for a broken driver on this system: `on_linux`, except on Windows, which has its own.
std::string driver_remedy(std::string on_linux);

}  // namespace gpudibs::platform
