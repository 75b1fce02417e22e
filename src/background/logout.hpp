#pragma once

#include <string>

#include "platform/child.hpp"

namespace gpudibs::background {

/// How to keep systemd from killing a new job when its user logs out. Both are empty if the job is safe.
struct LogoutPlan {
  platform::Command wrapper{};  ///< a prefix that runs a command under the user's service manager
  std::string warning{};        ///< tells the user that logging out will end the job, and the remedy
};

/// Finds out whether systemd would kill a job that is submitted now. Changes no setting.
LogoutPlan plan_for_logout();

}  // namespace gpudibs::background
