#include "platform/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/strings.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"
#include "platform/posix/native.hpp"
#include "platform/posix/spawn.hpp"

namespace gpudibs::platform {
namespace {

int exit_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

/// Asks `waitid` for an ended child, without reaping. Nothing if there is no child; `si_pid` is 0 if all run.
std::optional<siginfo_t> peek_at_children(std::optional<int> pid = {}) {
  siginfo_t info{};
  const int flags = WEXITED | WNOHANG | WNOWAIT;  // NOLINT(bugprone-signed-bitwise): POSIX's flags are ints
  if (::waitid(pid ? P_PID : P_ALL, static_cast<id_t>(pid.value_or(0)), &info, flags) != 0)
    return std::nullopt;
  return info;
}

/// Finds a command as a shell would, and calls `start(path, arguments, environment)`, which returns an errno.
template <class Start>
std::error_code start_as_shell(const Command& command, const Environment& changes, const Start& start) {
  const std::string& name = command.front();
  const std::string path = text::contains(name, "/") ? name : find_program(name).value_or("");
  const std::vector<std::string> environment = environment_with(changes);
  const int error = start(path.c_str(), c_strings(command).data(), c_strings(environment).data());
  if (error != ENOEXEC) return to_error(error);
  Command script{"/bin/sh", path};  // the file has no #! line, so run it as a shell script
  script.insert(script.end(), command.begin() + 1, command.end());
  return to_error(start("/bin/sh", c_strings(script).data(), c_strings(environment).data()));
}

}  // namespace

std::optional<int> Child::status() {
  int wait_status = 0;
  if (!status_ && ::waitpid(pid_, &wait_status, WNOHANG) != 0) status_ = exit_status(wait_status);
  return status_;
}

void Child::wait() {
  int wait_status = 0;
  while (!status_) {
    if (::waitpid(pid_, &wait_status, 0) >= 0 || errno != EINTR) status_ = exit_status(wait_status);
  }
}

void Child::kill() const {
  ::kill(pid_, SIGKILL);
}

bool Child::has_group() const {
  return ::kill(-pid_, 0) == 0 || errno != ESRCH;
}

void Child::kill_group() const {
  ::kill(-pid_, SIGKILL);
}

std::optional<ChildExit> peek_at_ended_child(std::optional<int> pid) {
  const std::optional<siginfo_t> info = peek_at_children(pid);
  if (!info || info->si_pid == 0) return std::nullopt;
  if (info->si_code == CLD_EXITED) return ChildExit{info->si_pid, info->si_status};
  return ChildExit{info->si_pid, 128 + info->si_status, Signal{info->si_status}};
}

bool has_children() {
  return peek_at_children().has_value();
}

std::optional<std::string> find_program(const std::string& name) {
  const std::string path = get_env("PATH").value_or("/usr/bin:/bin");
  for (const std::string_view folder : text::words(path, ":")) {
    std::string file = std::string(folder) + '/' + name;
    if (!check_executable(file)) return file;
  }
  return std::nullopt;
}

std::error_code check_executable(const std::string& program) {
  if (!text::contains(program, "/")) return to_error(find_program(program) ? 0 : ENOENT);
  if (const std::error_code error = check_access(program, Access::execute)) return error;
  return to_error(is_directory(program) ? EISDIR : 0);
}

std::error_code execute(const Command& command, const Environment& changes) {
  return start_as_shell(command, changes, [](const char* path, char** arguments, char** environment) {
    ::execve(path, arguments, environment);
    return errno;
  });
}

Child start_job(const Command& command, const Environment& changes, const File& output, const File* input) {
  SpawnActions actions;
  actions.redirect_streams(&output);
  if (input != nullptr) actions.pass(*input, STDIN_FILENO);
  actions.start_afresh();
  pid_t pid = 0;
  const std::error_code error =
      start_as_shell(command, changes, [&](const char* path, char** arguments, char** environment) {
        return ::posix_spawn(&pid, path, actions.get(), actions.attributes(), arguments, environment);
      });
  if (error) throw std::system_error(error);
  return Child(pid);
}

File inheritable_copy(const File& file) {
  return Native::adopt(::fcntl(Native::of(file), F_DUPFD, 10));  // shell scripts may redirect 0 to 9
}

}  // namespace gpudibs::platform
