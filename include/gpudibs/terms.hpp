#pragma once

#include <functional>
#include <optional>
#include <string>

#include "gpudibs/units.hpp"

namespace gpudibs {

/// The conditions under which a claim ends early, and the claim's label. Each field but the callbacks is the
/// command's option of the same name. To end a claim early, gpudibs sends a job SIGTERM, and SIGKILL after
/// `grace`; it only notifies a program that called `claim`; and it simply ends a hold.
struct Terms {
  bool yield = false;  ///< use any free GPU, and give it up when somebody needs it
  Seconds grace{30};
  std::optional<Seconds> time_limit{};
  std::optional<Seconds> release_if_idle{};  ///< end the claim, but not the job, after this long idle

  /// For `claim`: called once, on a separate thread, when `Claim::should_yield` becomes true. The callback
  /// may release the claim, and must not throw.
  std::function<void()> on_yield{};

  std::string label{};  ///< what other users see in `status` in place of the command

  /// For `claim`: called on a separate thread with a sentence, when the program is seen on a GPU outside the
  /// claim or past its share, or an outsider comes onto its GPUs. It must be quick, and must not throw.
  std::function<void(const std::string&)> on_notice{};
};

}  // namespace gpudibs
