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

  /// Once it has ended: its exit status, or 128 plus the signal. Where the program ignores SIGCHLD that is
  /// lost, and reads as 0.
  std::optional<int> status();
  void wait();

  void kill() const;

 private:
  int pid_;
  std::optional<int> status_;
};

struct ChildExit {
  int pid = 0;
  int status = 0;  ///< as a shell gives it: 128 plus the signal, if one killed it
  std::optional<Signal> signal{};
};

/// A child that has ended, or with `pid` that one. It stays uncollected, so if this process is killed,
/// whoever adopts its children can still learn the status. `Child::wait` collects it.
std::optional<ChildExit> peek_at_ended_child(std::optional<int> pid = {});

/// Whether this process has a child, running or uncollected.
bool has_children();

/// Looks along PATH.
std::optional<std::string> find_program(const std::string& name);

/// Why a shell would not find or could not run a program; no error if it could.
std::error_code check_executable(const std::string& program);

/// Replaces this process with a command, found as a shell would find it. Returns only on failure.
std::error_code execute(const Command& command, const Environment& changes);

/// Starts a command in a new process group, with `input` or none, both outputs going to `output`, and the
/// default action for stop signals. Throws std::system_error.
Child start_job(const Command& command, const Environment& changes, const File& output,
                const File* input = nullptr);

/// A copy of a file that the programs started next do inherit, with its locks.
File inheritable_copy(const File& file);

/// Starts a program of our own, given by its path, that gets `files` from `inherited_files`. Its standard
/// streams are closed off, and the terminal's signals wait until it calls `enter_background`. Throws
/// std::system_error.
Child start_helper(const Command& command, const Files& files);

/// The same for a function, which runs in a forked child. The child then exits.
Child fork_helper(const std::function<void()>& body, const Files& files);

/// For a helper: takes the files that it was given, and closes any others that it inherited.
std::vector<File> inherited_files(std::size_t count);

/// For a helper: leaves the terminal's session, drops inherited signal settings, and takes this name in `ps`.
/// A Ctrl-C or a hang-up that has come meanwhile was meant for its caller, and is dropped.
void enter_background(const char* name);

/// For a helper: goes on in a new process, which is nobody's child. This one exits.
void detach();

/// For a helper: goes on as two processes. The parent gets the child, and the child gets nothing. Throws
/// std::system_error.
std::optional<Child> fork_process();

}  // namespace gpudibs::platform
