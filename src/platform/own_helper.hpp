#pragma once

#include <functional>
#include <string>
#include <vector>

#include "platform/child.hpp"

namespace gpudibs::platform {

/// A child process that runs gpudibs's own code, and the channel to it.
struct Helper {
  Child process;
  File channel;
};

/// Starts `gpudibs supervise OPERANDS`, under the command `wrapper` if one is given. It inherits its end of
/// the channel and then `files`, and must call `say_ready` before it touches those.
///
/// If there is no wrapper, and no program that understands the operands, `main` runs in a fork. That is the
/// last resort, since a fork is as large as its parent, and inherits the locks that other threads hold.
/// Throws Error, which calls the process `name`, and then no child is left with `files` open.
Helper start_own_helper(const std::string& name, const std::vector<std::string>& operands,
                        const std::function<void()>& main, const Files& files = {},
                        const Command& wrapper = {});

/// In a helper process: tells `start_own_helper` that the operands were understood.
void say_ready(const File& channel);

}  // namespace gpudibs::platform
