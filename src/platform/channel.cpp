#include "platform/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cstring>

namespace gpudibs::platform {
namespace {

/// Room for a parcel's files.
struct alignas(cmsghdr) Attachment {
  std::array<char, CMSG_SPACE(Parcel::most_files * sizeof(int))> bytes{};
};

template <class Item>
Item take_first(std::deque<Item>& items) {
  if (items.empty()) return {};
  Item first = std::move(items.front());
  items.pop_front();
  return first;
}

std::string with_length(std::string_view bytes) {
  const std::size_t length = bytes.size();
  std::string framed(sizeof length, '\0');
  std::memcpy(framed.data(), &length, sizeof length);
  return framed.append(bytes);
}

std::size_t length_at(std::string_view framed) {
  std::size_t length = 0;
  std::memcpy(&length, framed.data(), sizeof length);
  return length;
}

void attach(msghdr& message, Attachment& room, const std::deque<Fd>& files) {
  std::array<int, Parcel::most_files> numbers{};
  for (std::size_t i = 0; i < files.size(); ++i) numbers.at(i) = files[i].get();
  const auto size = static_cast<socklen_t>(files.size() * sizeof(int));
  message.msg_control = room.bytes.data();
  message.msg_controllen = CMSG_SPACE(size);
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(size);
  std::memcpy(CMSG_DATA(header), numbers.data(), size);
}

void detach(const msghdr& message, std::deque<Fd>& files) {
  const cmsghdr* header = CMSG_FIRSTHDR(&message);
  if (header == nullptr) return;
  std::array<int, Parcel::most_files> numbers{};
  const std::size_t size = header->cmsg_len - CMSG_LEN(0);
  std::memcpy(numbers.data(), CMSG_DATA(header), size);
  for (std::size_t i = 0; i < size / sizeof(int); ++i) files.push_back(adopt(numbers.at(i)));
}

bool send_with(int channel, const Parcel& parcel, int flags) {
  std::string bytes;
  for (const std::string& word : parcel.words) bytes += with_length(word);
  bytes = with_length(bytes);
  for (std::size_t sent = 0; sent < bytes.size();) {
    iovec rest{&bytes[sent], bytes.size() - sent};
    msghdr message{};
    message.msg_iov = &rest;
    message.msg_iovlen = 1;
    Attachment room;
    if (sent == 0 && !parcel.files.empty()) attach(message, room, parcel.files);
    const ssize_t count = ::sendmsg(channel, &message, flags);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) sent += static_cast<std::size_t>(count);
  }
  return true;
}

/// Exactly `size` bytes. It adds the files that come with them.
std::optional<std::string> receive_bytes(int channel, std::size_t size, std::deque<Fd>& files) {
  std::string bytes(size, '\0');
  for (std::size_t received = 0; received < size;) {
    iovec rest{&bytes[received], size - received};
    Attachment room;
    msghdr message{};
    message.msg_iov = &rest;
    message.msg_iovlen = 1;
    message.msg_control = room.bytes.data();
    message.msg_controllen = sizeof room.bytes;
    const ssize_t count = ::recvmsg(channel, &message, 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return std::nullopt;
    detach(message, files);
    if ((static_cast<unsigned>(message.msg_flags) & MSG_CTRUNC) != 0)
      return std::nullopt;  // no room for its files
    received += static_cast<std::size_t>(count);
  }
  return bytes;
}

}  // namespace

std::string Parcel::take_word() {
  return take_first(words);
}

Fd Parcel::take_file() {
  return take_first(files);
}

std::optional<std::pair<Fd, Fd>> make_channel() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return std::nullopt;
  return std::pair(adopt(ends[0]), adopt(ends[1]));
}

bool send(int channel, const Parcel& parcel) {
  return send_with(channel, parcel, MSG_NOSIGNAL);
}

void send_if_room(int channel, const Parcel& parcel) {
  send_with(channel, parcel, MSG_NOSIGNAL | MSG_DONTWAIT);
}

std::optional<Parcel> receive(int channel) {
  Parcel parcel;
  const std::optional<std::string> length = receive_bytes(channel, sizeof(std::size_t), parcel.files);
  const std::optional<std::string> bytes =
      length ? receive_bytes(channel, length_at(*length), parcel.files) : std::nullopt;
  if (!bytes) return std::nullopt;
  for (std::string_view rest = *bytes; !rest.empty();) {
    parcel.words.emplace_back(rest.substr(sizeof(std::size_t), length_at(rest)));
    rest.remove_prefix(sizeof(std::size_t) + parcel.words.back().size());
  }
  return parcel;
}

}  // namespace gpudibs::platform
