#include "platform/own_program.hpp"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/fork_guard.hpp"

namespace gpudibs::platform {

std::optional<std::string> own_binary() {
  const ForkGuard guard;
  Dl_info info{};
  ::dladdr(reinterpret_cast<void*>(&own_binary), &info);
  // For code in the main program, dladdr gives argv[0], which need not be a path.
  const std::string_view name = info.dli_fname == nullptr ? "" : info.dli_fname;
  return name.starts_with('/') ? std::string(name) : own_executable();
}

bool has_trusted_owner(const std::string& path, const std::string& binary) {
  struct stat theirs{};
  struct stat ours{};
  if (::lstat(path.c_str(), &theirs) != 0 || ::stat(binary.c_str(), &ours) != 0) return false;
  return theirs.st_uid == 0 || theirs.st_uid == ::geteuid() || theirs.st_uid == ours.st_uid;
}

}  // namespace gpudibs::platform
