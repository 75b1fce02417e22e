#include "platform/mounts.hpp"

#include <sys/mount.h>

#include <iterator>

#include "base/strings.hpp"
#include "platform/posix/native.hpp"

namespace gpudibs::platform {

// Not /tmp, where macOS removes files after three days.
const char* shared_memory_folder() {
  return "/private/var/tmp";
}

bool has_untrusted_locks(const File& file) {
  struct statfs info{};
  return ::fstatfs(Native::of(file), &info) == 0 &&
         ((info.f_flags & MNT_LOCAL) == 0 || text::contains(std::data(info.f_fstypename), "fuse"));
}

bool seems_private_to_container(const std::string& /*folder*/) {
  return false;
}

}  // namespace gpudibs::platform
