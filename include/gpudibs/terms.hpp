#pragma once

#include <functional>
#include <optional>
#include <string>

#include "gpudibs/units.hpp"

namespace gpudibs {

/// The conditions under which a claim on GPUs ends early, and the claim's label. Each field but the callbacks
/// matches the command-line option of the same name. When a claim must end early, a job (or the process given
/// to `hold_process`) gets SIGTERM, and SIGKILL after `grace`; a program that called `claim` is only
/// notified; and a timed reservation made by `hold` just ends.
struct Terms {
  bool yield = false;  ///< use any free GPU, and give it up when another request needs it
  Seconds grace{30};
  std::optional<Seconds> time_limit{};
  /// Ends the claim, but not the job, once the claimed GPUs have been idle for this long.
  std::optional<Seconds> release_if_idle{};

  /// For `claim`: called once, on a separate thread, when `Claim::should_yield` becomes true. The callback
  /// may release the claim, and must not throw.
  std::function<void()> on_yield{};

  std::string label{};  ///< what other users see in `status` in place of the command

  /// For `claim`: called on a separate thread with a warning, when the program uses a GPU that it has not
  /// claimed or more memory than it claimed, or when a process with no claim starts on its GPUs. The callback
  /// must be quick, and must not throw.
  std::function<void(const std::string&)> on_notice{};
};

}  // namespace gpudibs
