#include "platform/user.hpp"

#include <pwd.h>

#include <array>

#include "base/unicode.hpp"

namespace gpudibs::platform {

std::string user_name(unsigned uid) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> storage{};
  ::getpwuid_r(uid, &entry, storage.data(), storage.size(), &found);
  return found != nullptr ? text::printable(entry.pw_name) : std::to_string(uid);
}

}  // namespace gpudibs::platform
