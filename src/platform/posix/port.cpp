#include "platform/port.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <cerrno>

#include "platform/posix/native.hpp"

namespace gpudibs::platform {

bool is_port_free(int port) {
  const File socket = Native::adopt(::socket(AF_INET, SOCK_STREAM, 0));
  const int on = 1;  // SO_REUSEADDR ignores connections that are closing, as a real server would
  ::setsockopt(Native::of(socket), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(static_cast<std::uint16_t>(port));
  return ::bind(Native::of(socket), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ||
         errno != EADDRINUSE;
}

}  // namespace gpudibs::platform
