#include "platform/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "platform/system.hpp"

namespace gpudibs::platform {
namespace {

constexpr std::size_t output_limit = 64_MiB;

/// The null-terminated array that exec wants. It points into `strings`.
std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& one : strings) pointers.push_back(const_cast<char*>(one.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const Environment& changes) {
  std::vector<std::string> entries;
  for (char* const* entry = variables(); *entry != nullptr; ++entry) {
    std::string_view rest = *entry;
    if (std::ranges::count(changes, text::take_until(rest, '='), &Environment::value_type::first) == 0)
      entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) entries.push_back(text::join({name, value}, "="));
  return entries;
}

/// Kills a child that is given up on, and reaps it if it dies promptly.
class ChildGuard {
 public:
  explicit ChildGuard(pid_t pid) : pid_(pid) {}
  ChildGuard(const ChildGuard&) = delete;
  ChildGuard& operator=(const ChildGuard&) = delete;
  ~ChildGuard() {
    if (status()) return;
    ::kill(pid_, SIGKILL);
    for (int tries = 0; tries < 50 && !status(); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  std::optional<int> status() {
    if (status_) return status_;
    int wait_status = 0;
    // Where the host program ignores SIGCHLD the status is lost, and the output has to speak for itself.
    if (::waitpid(pid_, &wait_status, WNOHANG) != 0) status_ = exit_status(wait_status);
    return status_;
  }

 private:
  pid_t pid_;
  std::optional<int> status_;
};

Output collect(pid_t pid, Pipe pipe, Deadline& deadline, const std::string& awaited) {
  ChildGuard child(pid);
  pipe.write = Fd();
  Output output;
  std::array<char, 16384> buffer;
  while (!deadline.passed() && output.text.size() <= output_limit) {
    pollfd readable{pipe.read.get(), POLLIN, 0};
    const int patience = pipe.read ? milliseconds_until(deadline.next_look()) : 1;
    if (::poll(&readable, 1, patience) > 0) {
      const ssize_t count = ::read(readable.fd, buffer.data(), buffer.size());
      if (count > 0) {
        output.text.append(buffer.data(), static_cast<std::size_t>(count));
        continue;
      }
      if (count == 0) pipe.read = Fd();
    }
    // A grandchild may hold the pipe open, so an exit ends the wait too, once the pipe is drained.
    if (child.status() && (!pipe.read || ::poll(&readable, 1, 0) <= 0)) {
      output.status = child.status();
      break;
    }
    deadline.tick(awaited);
  }
  return output;
}

}  // namespace

Output capture(const std::vector<std::string>& arguments, Deadline& deadline, const std::string& awaited) {
  Pipe pipe = make_pipe();
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, pipe.write.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, pipe.write.get(), STDERR_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t pid = 0;
  const int error = ::posix_spawn(&pid, arguments.front().c_str(), &actions, nullptr,
                                  c_strings(arguments).data(), variables());
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return {"can't run " + text::quote(arguments.front()) + ": " + error_text(error), 127};
  return collect(pid, std::move(pipe), deadline, awaited);
}

Output capture_forked(const std::function<std::string()>& body, Deadline& deadline,
                      const std::string& awaited) {
  Pipe pipe = make_pipe();
  const pid_t pid = ::fork();
  if (pid < 0) return {"can't fork: " + error_text(), 127};
  if (pid > 0) return collect(pid, std::move(pipe), deadline, awaited);

  // A child that gets stuck must not hold the caller's streams and locks.
  keep_only({pipe.write.get()});
  try {
    ::_exit(write_all(pipe.write.get(), body()) ? 0 : 1);
  } catch (const std::exception& error) {
    static_cast<void>(write_all(pipe.write.get(), error.what()));
  }
  ::_exit(1);
}

int fork_to(const std::function<void()>& body) {
  const pid_t pid = ::fork();
  if (pid < 0) throw Error("can't start a process: " + error_text() + ". Check `ulimit -u`");
  if (pid > 0) return pid;
  try {
    body();
  } catch (...) {
    ::_exit(1);
  }
  ::_exit(0);
}

int reap(int pid) {
  int status = 0;
  while (::waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

void reset_signals() {
  for (const int number : {SIGHUP, SIGINT, SIGTERM, SIGCHLD}) static_cast<void>(std::signal(number, SIG_DFL));
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

int start_with(const std::vector<std::string>& command, const Environment& changes, const Start& start) {
  const std::string& name = command.front();
  const std::string path = text::contains(name, "/") ? name : find_program(name).value_or("");
  const std::vector<std::string> environment = environment_with(changes);
  const int error = start(path.c_str(), c_strings(command).data(), c_strings(environment).data());
  if (error != ENOEXEC) return error;
  std::vector<std::string> script{"/bin/sh", path};  // one with no #! line
  script.insert(script.end(), command.begin() + 1, command.end());
  return start("/bin/sh", c_strings(script).data(), c_strings(environment).data());
}

int execute(const std::vector<std::string>& command, const Environment& changes) {
  return start_with(command, changes, [](const char* path, char** arguments, char** environment) {
    ::execve(path, arguments, environment);
    return errno;
  });
}

int why_not_executable(const std::string& program) {
  if (!text::contains(program, "/")) return find_program(program) ? 0 : ENOENT;
  if (is_directory(program)) return EISDIR;
  return ::access(program.c_str(), X_OK) == 0 ? 0 : errno;
}

std::optional<std::string> find_program(const std::string& name) {
  const std::string path = variable("PATH").value_or("/usr/bin:/bin");
  for (const std::string_view folder : text::words(path, ":")) {
    std::string file = std::string(folder) + '/' + name;
    if (::access(file.c_str(), X_OK) == 0 && !is_directory(file)) return file;
  }
  return std::nullopt;
}

int exit_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

}  // namespace gpudibs::platform
