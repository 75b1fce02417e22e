#include "platform/process.hpp"

#include <libproc.h>
#include <mach/mach_time.h>
#include <sys/event.h>
#include <sys/proc.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/unicode.hpp"
#include "platform/own_program.hpp"
#include "platform/posix/native.hpp"

// On macOS no container shares GPU claims with the host, so every pid that gpudibs sees is one of the host's.
namespace gpudibs::platform {
namespace {

std::optional<proc_bsdinfo> bsd_info(int pid) {
  proc_bsdinfo info{};
  if (::proc_pidinfo(pid, PROC_PIDTBSDINFO, 0, &info, sizeof info) != static_cast<int>(sizeof info))
    return std::nullopt;
  return info;
}

Seconds processor_time_of(int pid) {
  proc_taskinfo task{};
  mach_timebase_info_data_t unit{};
  if (::proc_pidinfo(pid, PROC_PIDTASKINFO, 0, &task, sizeof task) <= 0 || ::mach_timebase_info(&unit) != 0)
    return {};
  return Seconds(static_cast<double>(task.pti_total_user + task.pti_total_system) * unit.numer / unit.denom /
                 1e9);
}

}  // namespace

std::optional<std::string> own_executable() {
  std::array<char, PROC_PIDPATHINFO_MAXSIZE> path{};
  if (::proc_pidpath(::getpid(), path.data(), static_cast<std::uint32_t>(path.size())) <= 0)
    return std::nullopt;
  return path.data();
}

File watch_process(int pid) {
  File queue = Native::adopt(::kqueue());
  const struct kevent change{.ident = static_cast<std::uintptr_t>(pid),
                             .filter = EVFILT_PROC,
                             .flags = EV_ADD,
                             .fflags = NOTE_EXIT,
                             .data = 0,
                             .udata = nullptr};
  if (!queue || ::kevent(Native::of(queue), &change, 1, nullptr, 0, nullptr) != 0) return {};
  return queue;
}

bool adopt_orphans() {
  return false;
}

// NOLINTNEXTLINE(modernize-use-string-view): Linux returns text that it has read
std::string control_group(std::string_view /*controller*/) {
  return "";
}

std::optional<int> pid_in_container(int /*pid*/) {
  return std::nullopt;
}

std::optional<ProcessInfo> process_info(int pid) {
  const std::optional<proc_bsdinfo> info = bsd_info(pid);
  if (!info) return std::nullopt;
  const std::string_view name(info->pbi_comm, sizeof info->pbi_comm);
  return ProcessInfo{text::printable(name.substr(0, name.find('\0'))),
                     static_cast<int>(info->pbi_ppid),
                     (info->pbi_start_tvsec * 1'000'000) + info->pbi_start_tvusec,
                     static_cast<int>(info->pbi_pgid),
                     info->pbi_status == SZOMB,
                     processor_time_of(pid)};
}

std::vector<int> all_pids() {
  std::vector<int> pids(static_cast<std::size_t>(std::max(::proc_listallpids(nullptr, 0), 0)) + 64);
  const int count = ::proc_listallpids(pids.data(), static_cast<int>(pids.size() * sizeof(int)));
  pids.resize(static_cast<std::size_t>(std::max(count, 0)));
  return pids;
}

std::optional<std::string> variable_of(int /*pid*/, const std::string& /*name*/) {
  return std::nullopt;
}

std::vector<std::string> command_of(int /*pid*/) {
  return {};
}

Time started_at(const ProcessInfo& process) {
  return Time(std::chrono::microseconds(process.start_time));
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
