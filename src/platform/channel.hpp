#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "platform/file.hpp"

// Local sockets, and messages over them between a process and its child.
namespace gpudibs::platform {

/// Its two ends. Throws Error.
std::pair<File, File> make_channel();

/// Waits for room. Returns false if the other end is closed.
bool send(const File& channel, std::string_view message);

/// Waits for a whole message. Nothing if the other end is closed.
std::optional<std::string> receive(const File& channel);

/// Whether a live process has the socket at this path, and this one may use it. That process is not
/// disturbed.
bool is_socket_served(const std::string& path);

}  // namespace gpudibs::platform
