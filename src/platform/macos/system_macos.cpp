#include <crt_externs.h>
#include <fcntl.h>
#include <libproc.h>
#include <sys/event.h>
#include <sys/mount.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "platform/system.hpp"

// macOS has no containers that could share a claims folder with it, so every pid is local.
namespace gpudibs::platform {
namespace {

std::optional<proc_bsdinfo> bsd_info(int pid) {
  proc_bsdinfo info{};
  if (::proc_pidinfo(pid, PROC_PIDTBSDINFO, 0, &info, sizeof info) != static_cast<int>(sizeof info))
    return std::nullopt;
  return info;
}

}  // namespace

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) throw Error("can't make a pipe: " + error_text());
  return {adopt(ends[0]), adopt(ends[1])};
}

void keep_only(std::vector<int> descriptors) {
  const int null = ::open("/dev/null", O_RDWR);
  for (int standard = 0; standard <= STDERR_FILENO; ++standard) ::dup2(null, standard);
  std::ranges::sort(descriptors);
  for (const std::string& name : list_directory("/dev/fd")) {
    const int descriptor = text::to_integer(name).value_or(0);
    if (descriptor > STDERR_FILENO && !std::ranges::binary_search(descriptors, descriptor))
      ::close(descriptor);
  }
}

char** variables() {
  return *_NSGetEnviron();
}

bool may_be_loaded(std::string_view /*name*/) {
  return true;
}

std::optional<std::string> own_executable() {
  std::array<char, PROC_PIDPATHINFO_MAXSIZE> path{};
  if (::proc_pidpath(::getpid(), path.data(), static_cast<std::uint32_t>(path.size())) <= 0)
    return std::nullopt;
  return path.data();
}

Fd watch_process(int pid) {
  Fd queue = above_standard(Fd(::kqueue()));
  const struct kevent change{.ident = static_cast<std::uintptr_t>(pid),
                             .filter = EVFILT_PROC,
                             .flags = EV_ADD,
                             .fflags = NOTE_EXIT,
                             .data = 0,
                             .udata = nullptr};
  if (!queue || ::kevent(queue.get(), &change, 1, nullptr, 0, nullptr) != 0) return {};
  return queue;
}

void set_process_name(const char* /*name*/) {}  // macOS has no public way

// Files in /tmp are removed after three days.
const char* shared_memory_folder() {
  return "/private/var/tmp";
}

bool is_network_file_system(int descriptor) {
  struct statfs info{};
  return ::fstatfs(descriptor, &info) == 0 && (info.f_flags & MNT_LOCAL) == 0;
}

bool seems_private_to_container(const std::string& /*folder*/) {
  return false;
}

int innermost_pid(int pid) {
  return pid;
}

std::optional<ProcessInfo> process_info(int pid) {
  const std::optional<proc_bsdinfo> info = bsd_info(pid);
  if (!info) return std::nullopt;
  const std::string_view name(info->pbi_comm, sizeof info->pbi_comm);
  return ProcessInfo{text::printable(name.substr(0, name.find('\0'))), static_cast<int>(info->pbi_ppid),
                     (info->pbi_start_tvsec * 1'000'000) + info->pbi_start_tvusec};
}

std::optional<unsigned> process_owner(int pid) {
  const std::optional<proc_bsdinfo> info = bsd_info(pid);
  return info ? std::optional(info->pbi_uid) : std::nullopt;
}

std::uint64_t pid_namespace() {
  return 1;
}

bool is_local_gpu_process(int /*pid*/) {
  return true;
}

}  // namespace gpudibs::platform
