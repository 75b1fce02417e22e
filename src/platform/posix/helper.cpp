// Helper processes, which run our own code. A helper finds its files at descriptors 3, 4 and so on.

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "platform/child.hpp"
#include "platform/posix/native.hpp"
#include "platform/posix/spawn.hpp"

namespace gpudibs::platform {
namespace {

int slot(std::size_t position) {
  return STDERR_FILENO + 1 + static_cast<int>(position);
}

/// Duplicates `files` to descriptor numbers above those (3, 4 and so on) at which the helper process will get
/// them, so that moving one into place with dup2 can't overwrite another.
std::vector<File> above_slots(const Files& files) {
  std::vector<File> copies;
  for (const File* file : files) {
    copies.push_back(Native::adopt(::fcntl(Native::of(*file), F_DUPFD_CLOEXEC, slot(files.size()))));
    if (!copies.back()) throw std::system_error(copies.back().error());
  }
  return copies;
}

}  // namespace

Child start_helper(const Command& command, const Files& files) {
  const std::vector<File> copies = above_slots(files);
  SpawnActions actions;
  actions.redirect_streams(nullptr);
  actions.block(signal_set({hang_up_signal, interrupt_signal}));
  for (std::size_t i = 0; i < copies.size(); ++i) actions.pass(copies[i], slot(i));
  return actions.spawn(command);
}

Child fork_helper(const std::function<void()>& body, const Files& files) {
  const std::vector<File> copies = above_slots(files);
  if (const std::optional<Child> child = fork_process()) return *child;

  const int null = ::open("/dev/null", O_RDWR);
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) ::dup2(null, stream);
  for (std::size_t i = 0; i < copies.size(); ++i) ::dup2(Native::of(copies[i]), slot(i));
  try {
    body();
  } catch (...) {
    ::_exit(1);
  }
  ::_exit(0);
}

std::vector<File> inherited_files(std::size_t count) {
  close_descriptors_from(slot(count));
  std::vector<File> files;
  files.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    files.push_back(Native::adopt(::fcntl(slot(i), F_SETFD, FD_CLOEXEC) == 0 ? slot(i) : -1));
  return files;
}

void enter_background(const char* name) {
  ::setsid();
  for (const int number : {SIGHUP, SIGINT})
    static_cast<void>(std::signal(number, SIG_IGN));  // discards a pending signal
  for (const int number : {SIGHUP, SIGINT, SIGTERM, SIGCHLD}) static_cast<void>(std::signal(number, SIG_DFL));
  const sigset_t none = signal_set({});
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  set_process_name(name);
}

void detach() {
  const pid_t pid = ::fork();
  if (pid != 0) ::_exit(pid > 0 ? 0 : 1);
}

std::optional<Child> fork_process() {
  const pid_t pid = ::fork();
  if (pid < 0) throw std::system_error(to_error(errno));
  return pid > 0 ? std::optional(Child(pid)) : std::nullopt;
}

}  // namespace gpudibs::platform
