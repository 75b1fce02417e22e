#include "platform/channel.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstring>

#include "gpudibs/errors.hpp"
#include "platform/posix/native.hpp"

// A message is its length and then its strings, each of which is its length and then its bytes.
namespace gpudibs::platform {
namespace {

std::string with_length(std::string_view bytes) {
  const std::size_t length = bytes.size();
  std::string framed(sizeof length, '\0');
  std::memcpy(framed.data(), &length, sizeof length);
  return framed.append(bytes);
}

std::size_t length_at(std::string_view framed) {
  std::size_t length = 0;
  framed.copy(reinterpret_cast<char*>(&length), sizeof length);
  return length;
}

bool send_with(const File& channel, const Message& message, int flags) {
  std::string bytes;
  for (const std::string& part : message) bytes += with_length(part);
  bytes = with_length(bytes);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = ::send(Native::of(channel), rest.data(), rest.size(), flags);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) rest.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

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

bool send(const File& channel, const Message& message) {
  return send_with(channel, message, MSG_NOSIGNAL);
}

void send_if_room(const File& channel, const Message& message) {
  send_with(channel, message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

std::optional<Message> receive(const File& channel) {
  const std::optional<std::string> length = receive_exactly(channel, sizeof(std::size_t));
  const std::optional<std::string> bytes =
      length ? receive_exactly(channel, length_at(*length)) : std::nullopt;
  if (!bytes) return std::nullopt;
  Message message;
  for (std::string_view rest = *bytes; !rest.empty();) {
    message.emplace_back(rest.substr(sizeof(std::size_t), length_at(rest)));
    rest.remove_prefix(sizeof(std::size_t) + message.back().size());
  }
  return message;
}

// A datagram socket makes no connection. A server of another type refuses it for its type, and a file that a
// dead one left refuses it for having no owner.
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

}  // namespace gpudibs::platform
