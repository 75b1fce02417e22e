#include "platform/channel.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "gpudibs/errors.hpp"
#include "platform/posix/native.hpp"

// On a channel, each message is sent as its length and then its bytes.
namespace gpudibs::platform {
namespace {

std::optional<std::string> receive_exactly(const File& channel, std::size_t size) {
  std::string bytes(size, '\0');
  for (std::span<char> rest = bytes; !rest.empty();) {
    const std::size_t count = channel.read(rest).count;
    if (count == 0) return std::nullopt;
    rest = rest.subspan(count);
  }
  return bytes;
}

}  // namespace

std::pair<File, File> make_channel() {
  std::array<int, 2> ends{};
  if (const std::error_code error = error_of(open_socket_pair(ends.data())))
    throw Error("can't make a socket: " + error.message(), "Raise `ulimit -n`");
  return {Native::adopt(ends[0]), Native::adopt(ends[1])};
}

bool send(const File& channel, std::string_view message) {
  const std::size_t length = message.size();
  std::string framed(sizeof length, '\0');
  std::memcpy(framed.data(), &length, sizeof length);
  framed += message;
  for (std::string_view rest = framed; !rest.empty();) {
    const ssize_t count = ::send(Native::of(channel), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) rest.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

std::optional<std::string> receive(const File& channel) {
  std::size_t length = 0;
  const std::optional<std::string> header = receive_exactly(channel, sizeof length);
  if (!header) return std::nullopt;
  std::memcpy(&length, header->data(), sizeof length);
  return receive_exactly(channel, length);
}

// Probes with a datagram socket, which makes no connection. A live server of another socket type refuses with
// EPROTOTYPE, while the file that a dead server left gives ECONNREFUSED.
bool is_socket_served(const std::string& path) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  if (path.size() >= sizeof address.sun_path) return false;
  path.copy(static_cast<char*>(address.sun_path), path.size());
  const File socket = Native::adopt(::socket(AF_UNIX, SOCK_DGRAM, 0));
  const std::error_code error =
      error_of(::connect(Native::of(socket), reinterpret_cast<const sockaddr*>(&address), sizeof address));
  return !error || error == std::errc::wrong_protocol_type;
}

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
