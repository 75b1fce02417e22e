#pragma once

#include <functional>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "gpudibs/decision.hpp"
#include "platform/file.hpp"
#include "platform/signals.hpp"
#include "platform/wait.hpp"

namespace gpudibs::platform {

using Command = std::vector<std::string>;

/// A process that this one started. Destroying the object neither ends nor waits for it.
class Child {
 public:
  explicit Child(int pid) : pid_(pid) {}

  [[nodiscard]] int pid() const { return pid_; }

  /// The exit status, or 128 plus the signal; nothing while the child runs. Always 0 if SIGCHLD is ignored.
  std::optional<int> status();
  void wait();

  void kill() const;

  /// Whether any process is left in the process group that the child led.
  [[nodiscard]] bool has_group() const;
  void kill_group() const;

 private:
  int pid_;
  std::optional<int> status_;
};

struct ChildExit {
  int pid = 0;
  int status = 0;  ///< the exit status, or 128 plus the signal that killed the child
  std::optional<Signal> signal{};
};

/// Reports a child that has ended (child `pid`, if given) without reaping it. So if this process is killed,
/// the process that adopts the child can still learn its status. `Child::wait` reaps it.
std::optional<ChildExit> peek_at_ended_child(std::optional<int> pid = {});

/// Whether this process has a child that is running, or that has ended and not been reaped.
bool has_children();

/// The path of the first program of this name on PATH.
std::optional<std::string> find_program(const std::string& name);

/// Why a shell would not find or could not run a program; no error if it could.
std::error_code check_executable(const std::string& program);

/// Replaces this process with a command, found as a shell would find it. Returns only on failure.
std::error_code execute(const Command& command, const Environment& changes);

/// Starts a command in a new process group, with the default action for SIGINT, SIGTERM and SIGHUP. It reads
/// `input` or /dev/null, and writes both streams to `output`. Throws std::system_error.
Child start_job(const Command& command, const Environment& changes, const File& output,
                const File* input = nullptr);

/// Duplicates a file's descriptor, so that programs started later inherit the file and its locks.
File inheritable_copy(const File& file);

/// Starts a helper process, which gets `files` by calling `inherited_files`. Its standard streams are
/// /dev/null. SIGINT and SIGHUP are blocked until it calls `enter_background`. Throws std::system_error.
Child start_helper(const Command& command, const Files& files);

/// As `start_helper`, but runs `body` in a forked child, which then exits.
Child fork_helper(const std::function<void()>& body, const Files& files);

/// In a helper process: returns the `count` files that its parent passed, and closes any others.
std::vector<File> inherited_files(std::size_t count);

/// In a helper process: leaves the terminal's session, resets its signals, and sets its name in `ps`. A
/// pending Ctrl-C or hang-up was meant for the parent, and is discarded.
void enter_background(const char* name);

/// Forks, and exits in the parent, so the caller goes on as an orphan. For helper processes only.
void detach();

/// Forks. Returns the Child in the parent process, and nullopt in the child. Throws std::system_error.
std::optional<Child> fork_process();

}  // namespace gpudibs::platform
