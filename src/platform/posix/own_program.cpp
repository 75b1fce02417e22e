#include "platform/own_program.hpp"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/child.hpp"
#include "platform/fork_guard.hpp"
#include "platform/path.hpp"

namespace gpudibs::platform {
namespace {

/// The shared library that holds this code, or else the program.
std::optional<std::string> own_binary() {
  const ForkGuard guard;
  Dl_info info{};
  ::dladdr(reinterpret_cast<void*>(&own_binary), &info);
  // For a program the loader gives argv[0], which need not be a path.
  const std::string_view name = info.dli_fname == nullptr ? "" : info.dli_fname;
  return name.starts_with('/') ? std::string(name) : own_executable();
}

/// In a folder such as /tmp, another user could have put a program beside ours.
bool has_trusted_owner(const std::string& program, const std::string& own) {
  struct stat theirs{};
  struct stat ours{};
  if (::lstat(program.c_str(), &theirs) != 0 || ::stat(own.c_str(), &ours) != 0) return false;
  return theirs.st_uid == 0 || theirs.st_uid == ::geteuid() || theirs.st_uid == ours.st_uid;
}

}  // namespace

std::optional<std::string> find_gpudibs_program() {
  if (const std::optional<std::string> binary = own_binary()) {
    std::string beside = parent_of(*binary) + "/gpudibs";
    if (!check_executable(beside) && has_trusted_owner(beside, *binary)) return beside;
  }
  return find_program("gpudibs");
}

}  // namespace gpudibs::platform
