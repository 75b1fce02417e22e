#include "platform/mounts.hpp"

#include <sys/statfs.h>

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "platform/posix/native.hpp"

namespace gpudibs::platform {

const char* shared_memory_folder() {
  return "/dev/shm";
}

bool has_untrusted_locks(const File& file) {
  // The magic numbers of NFS, SMB in three forms, Ceph, Lustre, GPFS, BeeGFS, AFS, FUSE, 9p and VirtualBox.
  constexpr std::array<std::uint32_t, 12> kinds{0x6969,     0x517B,     0xFF534D42, 0xFE534D42,
                                                0x00C36400, 0x0BD00BD0, 0x47504653, 0x19830326,
                                                0x5346414F, 0x65735546, 0x01021997, 0x786F4256};
  struct statfs info{};
  return ::fstatfs(Native::of(file), &info) == 0 &&
         std::ranges::count(kinds, static_cast<std::uint32_t>(info.f_type)) > 0;
}

bool seems_private_to_container(const std::string& folder) {
  constexpr std::uint64_t host_ipc_namespace = 4026531839;  // the kernel's fixed inode number for it
  const std::uint64_t ipc_namespace = file_info("/proc/self/ns/ipc").value_or(FileInfo()).identity.second;
  if (folder.starts_with("/dev/shm/") && ipc_namespace == host_ipc_namespace) return false;
  // mountinfo has "id parent device root mount-point ...". A bind mount from the host has a root below "/".
  const std::string mounts = read_file("/proc/self/mountinfo").value_or("");
  std::size_t longest = 0;
  bool whole_file_system = false;
  for (const std::string_view line : text::split(mounts, '\n')) {
    const std::vector<std::string_view> fields = text::words(line, " ");
    if (fields.size() < 5 || fields[4].size() < longest) continue;
    if (fields[4] != "/" && !(folder + '/').starts_with(std::string(fields[4]) + '/')) continue;
    longest = fields[4].size();
    whole_file_system = fields[3] == "/" || fields[4] == "/";
  }
  return whole_file_system;
}

}  // namespace gpudibs::platform
