#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "platform/file.hpp"

// Local sockets, and messages over them between a process and its child.
namespace gpudibs::platform {

/// Any number of strings, of any bytes.
using Message = std::vector<std::string>;

/// Its two ends. Throws Error.
std::pair<File, File> make_channel();

/// Waits for room. Returns false if the other end is closed.
bool send(const File& channel, const Message& message);

/// For a short message, which is dropped if the other end has stopped reading.
void send_if_room(const File& channel, const Message& message);

/// Waits for a whole message. Nothing if the other end is closed.
std::optional<Message> receive(const File& channel);

/// Whether a live process has the socket at this path, and this one may use it. That process is not
/// disturbed.
bool is_socket_served(const std::string& path);

}  // namespace gpudibs::platform
