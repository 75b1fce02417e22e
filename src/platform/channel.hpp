#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "platform/file.hpp"

// Sockets: messages between a process and its child, and checks of whether an address is in use.
namespace gpudibs::platform {

/// Makes a connected pair of local sockets. Throws Error.
std::pair<File, File> make_channel();

/// Sends one message, blocking while the socket is full. Returns false if the other end is closed.
bool send(const File& channel, std::string_view message);

/// Blocks until a whole message has arrived. Nothing if the other end is closed.
std::optional<std::string> receive(const File& channel);

/// Whether a process has the Unix socket at `path` open, and we may connect to it. No connection is made.
bool is_socket_served(const std::string& path);

/// Whether a server could listen on this TCP port now.
bool is_port_free(int port);

}  // namespace gpudibs::platform
