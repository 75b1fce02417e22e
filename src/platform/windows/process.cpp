#include "platform/process.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>

#include "base/unicode.hpp"
#include "platform/path.hpp"
#include "platform/per_process.hpp"
#include "platform/windows/native.hpp"

namespace gpudibs::platform {
namespace {

/// The account names seen so far. Windows has no uids, so a name's position here, from 1, serves as one.
struct Accounts {
  std::mutex mutex;
  std::vector<std::string> names;
};

unsigned number_for(const std::string& name) {
  auto& accounts = per_process<Accounts>();
  const std::scoped_lock lock(accounts.mutex);
  if (std::ranges::count(accounts.names, name) == 0) accounts.names.push_back(name);
  return static_cast<unsigned>(std::ranges::find(accounts.names, name) - accounts.names.begin()) + 1;
}

File open_process(int pid) {
  return Native::adopt(::OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, static_cast<DWORD>(pid)));
}

}  // namespace

void exit_at_once(int status) {
  ::TerminateProcess(::GetCurrentProcess(), static_cast<UINT>(status));
  std::_Exit(status);
}

int own_pid() {
  return static_cast<int>(::GetCurrentProcessId());
}

unsigned own_uid() {
  return process_owner(own_pid()).value_or(number_for("unknown"));
}

unsigned effective_uid() {
  return own_uid();
}

std::string user_name(unsigned uid) {
  auto& accounts = per_process<Accounts>();
  const std::scoped_lock lock(accounts.mutex);
  return uid - 1 < accounts.names.size() ? accounts.names[uid - 1] : std::to_string(uid);
}

bool process_exists(int pid) {
  return open_process(pid).error() != std::errc::invalid_argument;
}

std::optional<ProcessInfo> process_info(int pid) {
  const File process = open_process(pid);
  std::array<wchar_t, 4096> path{};
  auto size = static_cast<DWORD>(path.size());
  FILETIME start{};
  FILETIME unused{};
  DWORD status = 0;
  if (!process || ::QueryFullProcessImageNameW(Native::of(process), 0, path.data(), &size) == 0 ||
      ::GetProcessTimes(Native::of(process), &start, &unused, &unused, &unused) == 0 ||
      ::GetExitCodeProcess(Native::of(process), &status) == 0)
    return std::nullopt;
  return ProcessInfo{.name = text::printable(base_name(narrow(path.data()))),
                     .start_time = ticks_of(start),
                     .ended = status != STILL_ACTIVE};
}

std::optional<unsigned> process_owner(int pid) {
  const File process = open_process(pid);
  HANDLE opened = nullptr;
  if (!process || ::OpenProcessToken(Native::of(process), TOKEN_QUERY, &opened) == 0) return std::nullopt;
  const File token = Native::adopt(opened);
  struct {
    TOKEN_USER head;
    std::array<char, SECURITY_MAX_SID_SIZE> room;
  } user{};
  DWORD size = 0;
  if (::GetTokenInformation(opened, TokenUser, &user, sizeof user, &size) == 0) return std::nullopt;
  std::array<wchar_t, 256> name{};
  std::array<wchar_t, 256> domain{};
  auto name_size = static_cast<DWORD>(name.size());
  auto domain_size = static_cast<DWORD>(domain.size());
  SID_NAME_USE kind = SidTypeUnknown;
  if (::LookupAccountSidW(nullptr, user.head.User.Sid, name.data(), &name_size, domain.data(), &domain_size,
                          &kind) == 0)
    return std::nullopt;
  return number_for(text::printable(narrow(name.data())));
}

std::optional<std::string> variable_of(int /*pid*/, const std::string& /*name*/) {
  return std::nullopt;
}

std::vector<std::string> command_of(int /*pid*/) {
  return {};
}

Time started_at(const ProcessInfo& process) {
  return to_time(process.start_time);
}

// Windows has no PID namespaces, so every pid is local.
std::uint64_t pid_namespace() {
  return 1;
}

std::optional<int> session_of(int /*pid*/) {
  return std::nullopt;
}

std::optional<int> pid_in_container(int /*pid*/) {
  return std::nullopt;
}

bool is_local_gpu_process(int /*pid*/) {
  return true;
}

}  // namespace gpudibs::platform
