#pragma once

#include <functional>
#include <optional>
#include <string>

#include "gpudibs/units.hpp"

namespace gpudibs {

/// When a claim ends early, and its name. Each field but `on_yield` is the command's option of the same name.
/// A job is sent SIGTERM, and SIGKILL after `grace`. A claim inside a program is only told, and a hold simply
/// ends.
struct Terms {
  bool yield = false;  ///< use any free GPU, and give it up when somebody needs it
  Seconds grace{30};
  std::optional<Seconds> time_limit{};
  std::optional<Seconds> release_if_idle{};  ///< ends the claim, and kills nothing

  /// For `claim`: called once, on a thread of its own, when `Claim::should_yield` becomes true. It may
  /// release the claim, and must not throw.
  std::function<void()> on_yield{};

  std::string label{};  ///< what others see in place of the command
};

}  // namespace gpudibs
