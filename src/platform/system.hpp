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
  std::string_view list_separator;  ///< as in PATH
  const char* program_suffix;
  const char* python;      ///< the usual name of its command
  const char* kernel_log;  ///< completes "see ..."
  const char* empty_mask;  ///< hides every GPU. Windows's shells unset a variable that is set to nothing
};

extern const Conventions conventions;

/// What goes before /etc, /usr and the like, so that only administrators can write there.
std::string system_root();

/// What gpudibs does only on some systems.
enum class Ability : std::uint8_t {
  claims,         ///< and so jobs, holds and sweeps
  binary_checks,  ///< reading what a package or a library was built for
  cuda_build_plans,
};

/// Nothing if it works here.
std::optional<Problem> why_unavailable(Ability ability);

/// Throws Error if it does not.
inline void require(Ability ability) {
  if (const std::optional<Problem> why = why_unavailable(ability)) throw Error(why->cause, why->remedy);
}

/// The next step for a broken driver. A system on which Linux's means nothing gives its own.
std::string driver_remedy(std::string on_linux);

}  // namespace gpudibs::platform
