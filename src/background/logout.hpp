#pragma once

#include <string>

#include "platform/child.hpp"

namespace gpudibs::background {

/// What systemd would do to a job that is submitted now, when its user logs out. One of the two is empty, or
/// both where the job is safe.
struct LogoutPlan {
  platform::Command wrapper{};  ///< starts a command under the user's service manager, which lingers
  std::string warning{};        ///< says that the job will be ended, and how to mend that
};

/// It changes no setting.
LogoutPlan plan_for_logout();

}  // namespace gpudibs::background
