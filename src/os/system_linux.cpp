#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "gpudibs/errors.hpp"
#include "os/system.hpp"
#include "text/strings.hpp"
#include "text/unicode.hpp"

namespace gpudibs::os {
namespace {

constexpr std::uint64_t host_pid_namespace = 4026531836;  // fixed by the kernel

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
  struct stat info{};
  return ::stat("/proc/self/ns/pid", &info) == 0 ? info.st_ino : 0;
}

bool is_local_gpu_process(int pid) {
  if (pid_namespace() == host_pid_namespace) return true;
  // Newer drivers give a container its own pids. A process that has the driver loaded bears that out.
  return text::contains(read_file(proc(pid, "maps"), 1U << 24U).value_or(""), "/libcuda.so");
}

}  // namespace gpudibs::os
