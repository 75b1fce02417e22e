#include "platform/process.hpp"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "platform/own_program.hpp"
#include "platform/path.hpp"
#include "platform/posix/native.hpp"
#include "platform/uptime.hpp"

namespace gpudibs::platform {
namespace {

std::string proc(int pid, const char* file) {
  return "/proc/" + std::to_string(pid) + '/' + file;
}

Seconds from_ticks(std::uint64_t ticks) {
  return Seconds(static_cast<double>(ticks) / static_cast<double>(::sysconf(_SC_CLK_TCK)));
}

}  // namespace

std::optional<std::string> own_executable() {
  return real_path("/proc/self/exe");
}

File watch_process(int pid) {
  constexpr long pidfd_open_call = 434;  // the system call's number, which older headers lack
  return Native::adopt(static_cast<int>(::syscall(pidfd_open_call, pid, 0)));
}

bool adopt_orphans() {
  constexpr int set_child_subreaper = 36;  // PR_SET_CHILD_SUBREAPER, which older headers lack
  return ::prctl(set_child_subreaper, 1) == 0;
}

std::string control_group(std::string_view controller) {
  const std::string groups = read_file(system_path("proc/self/cgroup")).value_or("");
  std::string_view unified;
  for (std::string_view line : text::words(groups, "\n")) {  // each line is NUMBER:CONTROLLERS:PATH
    text::take_until(line, ':');
    const std::string_view controllers = text::take_until(line, ':');
    if (controllers == controller) return std::string(line);
    if (controllers.empty()) unified = line;
  }
  return std::string(unified);
}

std::optional<int> pid_in_container(int pid) {
  const std::string status = read_file(proc(pid, "status")).value_or("");
  const std::vector<std::string_view> pids = text::words(text::line_after(status, "\nNSpid:"));
  return pids.size() > 1 ? text::to_integer(pids.back()) : std::nullopt;
}

std::optional<ProcessInfo> process_info(int pid) {
  // /proc/PID/stat is "pid (name) state parent ...", where the name can hold any character.
  const std::string line = read_file(proc(pid, "stat")).value_or("");
  const std::size_t open = line.find('(');
  const std::size_t close = line.rfind(')');
  if (open == std::string::npos || close == std::string::npos) return std::nullopt;
  const std::vector<std::string_view> fields = text::words(std::string_view(line).substr(close + 1), " ");
  if (fields.size() < 31) return std::nullopt;
  const auto number = [&](std::size_t field) {
    return text::to_integer<std::uint64_t>(fields[field]).value_or(0);
  };
  return ProcessInfo{.name = text::printable(line.substr(open + 1, close - open - 1)),
                     .parent = text::to_integer(fields[1]).value_or(0),
                     .start_time = number(19),
                     .group = text::to_integer(fields[2]).value_or(0),
                     .ended = fields[0] == "Z" && fields[17] == "1",  // a zombie whose last thread has ended
                     .processor_time = from_ticks(number(11) + number(12) + number(13) + number(14)),
                     .ignores_interrupt = (number(30) & (1U << (SIGINT - 1U))) != 0};
}

std::vector<int> all_pids() {
  std::error_code error;
  std::vector<int> pids;
  for (const std::string& name : list_directory("/proc", error)) {
    if (const std::optional<int> pid = text::to_integer(name)) pids.push_back(*pid);
  }
  return pids;
}

std::optional<std::string> variable_of(int pid, const std::string& name) {
  const std::string variables = read_file(proc(pid, "environ"), 1U << 22U).value_or("");
  for (std::string_view variable : text::split(variables, '\0')) {
    if (text::take_until(variable, '=') == name) return std::string(variable);
  }
  return std::nullopt;
}

std::vector<std::string> command_of(int pid) {
  const std::string line = read_file(proc(pid, "cmdline"), 4096).value_or("");
  const std::vector<std::string_view> words = text::words(line, {"\0", 1});
  return {words.begin(), words.end()};
}

Time started_at(const ProcessInfo& process) {
  return to_time_of_day(from_ticks(process.start_time));
}

std::optional<unsigned> process_owner(int pid) {
  struct stat info{};
  if (::stat(proc(pid, "").c_str(), &info) != 0) return std::nullopt;
  return info.st_uid;
}

std::uint64_t pid_namespace() {
  return file_info("/proc/self/ns/pid").value_or(FileInfo()).identity.second;
}

bool is_local_gpu_process(int pid) {
  constexpr std::uint64_t host_pid_namespace = 4026531836;  // the kernel's fixed inode number for it
  if (pid_namespace() == host_pid_namespace) return true;
  // In a container, older drivers report the host's pids, and newer ones the container's. So trust the pid
  // only if the process that has it here has loaded a GPU library.
  const std::string maps = read_file(proc(pid, "maps"), 1U << 24U).value_or("");
  return text::contains_any(maps, {"/libcuda.so", "/libhsa-runtime", "/libze_loader.so"});
}

}  // namespace gpudibs::platform
