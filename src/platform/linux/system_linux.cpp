#include <fcntl.h>
#include <link.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "platform/system.hpp"

namespace gpudibs::platform {
namespace {

constexpr std::uint64_t host_pid_namespace = 4026531836;  // fixed by the kernel

constexpr std::uint64_t host_ipc_namespace = 4026531839;

std::uint64_t inode_of(const char* path) {
  struct stat info{};
  return ::stat(path, &info) == 0 ? info.st_ino : 0;
}

std::string proc(int pid, const char* file) {
  return "/proc/" + std::to_string(pid) + '/' + file;
}

void close_between(unsigned first, unsigned last) {
  constexpr long close_range_call = 436;  // on every architecture; older headers lack the name
  if (first > last || ::syscall(close_range_call, first, last, 0) == 0) return;
  for (const std::string& name : list_directory("/proc/self/fd")) {
    const unsigned descriptor = text::to_integer<unsigned>(name).value_or(0);
    if (descriptor >= first && descriptor <= last) ::close(static_cast<int>(descriptor));
  }
}

/// Whether every process of the machine has a pid here.
bool sees_all_processes() {
  return pid_namespace() == host_pid_namespace;
}

}  // namespace

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("can't make a pipe: " + error_text());
  return {above_standard(Fd(ends[0])), above_standard(Fd(ends[1]))};
}

void keep_only(std::vector<int> descriptors) {
  const int null = ::open("/dev/null", O_RDWR);
  for (int standard = 0; standard <= STDERR_FILENO; ++standard) ::dup2(null, standard);
  std::ranges::sort(descriptors);
  unsigned next = STDERR_FILENO + 1;
  for (const int kept : descriptors) {
    if (kept <= STDERR_FILENO) continue;
    close_between(next, static_cast<unsigned>(kept) - 1);
    next = static_cast<unsigned>(kept) + 1;
  }
  close_between(next, ~0U);
}

char** variables() {
  return environ;
}

bool may_be_loaded(std::string_view name) {
  std::string_view stem = name.substr(0, name.find(".so") + 3);  // it may have been opened by another version
  const auto matches = [](dl_phdr_info* info, std::size_t /*size*/, void* wanted) {
    return base_name(info->dlpi_name).starts_with(*static_cast<std::string_view*>(wanted)) ? 1 : 0;
  };
  return ::dl_iterate_phdr(matches, &stem) != 0;
}

std::optional<std::string> own_executable() {
  return real_path("/proc/self/exe");
}

Fd watch_process(int pid) {
  constexpr long pidfd_open_call = 434;
  return above_standard(Fd(static_cast<int>(::syscall(pidfd_open_call, pid, 0))));
}

void set_process_name(const char* name) {
  ::prctl(PR_SET_NAME, name);
}

const char* shared_memory_folder() {
  return "/dev/shm";
}

bool is_network_file_system(int descriptor) {
  // NFS, SMB in three forms, Ceph, Lustre, GPFS, BeeGFS and AFS.
  constexpr std::array<std::uint32_t, 9> kinds{0x6969,     0x517B,     0xFF534D42, 0xFE534D42, 0x00C36400,
                                               0x0BD00BD0, 0x47504653, 0x19830326, 0x5346414F};
  struct statfs info{};
  return ::fstatfs(descriptor, &info) == 0 &&
         std::ranges::count(kinds, static_cast<std::uint32_t>(info.f_type)) > 0;
}

bool seems_private_to_container(const std::string& folder) {
  if (folder.starts_with("/dev/shm/") && inode_of("/proc/self/ns/ipc") == host_ipc_namespace) return false;
  // A line is "id parent device root mount-point ...". A folder bound in from the host has a root below "/".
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

int innermost_pid(int pid) {
  const std::string status = read_file(proc(pid, "status")).value_or("");
  const std::size_t at = status.find("\nNSpid:");
  if (at == std::string::npos) return pid;
  std::string_view rest = std::string_view(status).substr(at + 1);
  return text::to_integer(text::words(text::take_until(rest, '\n')).back()).value_or(pid);
}

std::optional<ProcessInfo> process_info(int pid) {
  // "pid (name) state parent ...", where the name can hold anything.
  const std::string line = read_file(proc(pid, "stat")).value_or("");
  const std::size_t open = line.find('(');
  const std::size_t close = line.rfind(')');
  if (open == std::string::npos || close == std::string::npos) return std::nullopt;
  const std::vector<std::string_view> fields = text::words(std::string_view(line).substr(close + 1), " ");
  if (fields.size() < 20) return std::nullopt;
  return ProcessInfo{.name = text::printable(line.substr(open + 1, close - open - 1)),
                     .parent = text::to_integer(fields[1]).value_or(0),
                     .start_time = text::to_integer<std::uint64_t>(fields[19]).value_or(0)};
}

std::optional<unsigned> process_owner(int pid) {
  struct stat info{};
  if (::stat(proc(pid, "").c_str(), &info) != 0) return std::nullopt;
  return info.st_uid;
}

std::uint64_t pid_namespace() {
  return inode_of("/proc/self/ns/pid");
}

bool is_local_gpu_process(int pid) {
  if (sees_all_processes()) return true;
  // Newer drivers give a container its own pids. A process that has the driver loaded bears that out.
  const std::string maps = read_file(proc(pid, "maps"), 1U << 24U).value_or("");
  return text::contains(maps, "/libcuda.so") || text::contains(maps, "/libhsa-runtime");
}

}  // namespace gpudibs::platform
