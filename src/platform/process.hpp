#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/process.hpp"
#include "platform/file.hpp"

namespace gpudibs::platform {

/// Ends the process without running exit handlers, since a hung driver's handlers hang too.
[[noreturn]] void exit_at_once(int status);

int own_pid();
unsigned own_uid();

/// The user who owns the files that this process creates.
unsigned effective_uid();

/// A user's login name, made printable, or the uid as text if the user has no name.
std::string user_name(unsigned uid);

/// A user's home folder, from the system's list of users.
std::optional<std::string> home_of(unsigned uid);

struct ProcessInfo {
  std::string name;
  int parent = 0;
  std::uint64_t start_time = 0;
  int group = 0;
  bool ended = false;              ///< the process is a zombie: ended, but not yet reaped
  Seconds processor_time{};        ///< includes that of the children that it has reaped
  bool ignores_interrupt = false;  ///< ignores SIGINT, as a shell's background commands do
};

bool process_exists(int pid);
std::optional<ProcessInfo> process_info(int pid);
std::optional<unsigned> process_owner(int pid);
std::optional<int> session_of(int pid);

std::vector<int> all_pids();

/// An environment variable as process `pid` was started with it. Only Linux tells, to the owner and root.
std::optional<std::string> variable_of(int pid, const std::string& name);

/// The command line of process `pid`. Empty on a system that does not tell.
std::vector<std::string> command_of(int pid);

Time started_at(const ProcessInfo& process);

/// A file that becomes readable when process `pid` ends; not open if the system has no such files. A forked
/// child may not inherit the file.
File watch_process(int pid);

/// Whether this very process, and not a later one with its pid, is running in our PID namespace.
bool is_running(const ProcessId& process);

inline File watch_if_running(const ProcessId& process) {
  return is_running(process) ? watch_process(process.pid) : File();
}

/// Makes this process the parent of its orphaned descendants, so that it learns their exit statuses. A forked
/// child does not inherit the setting. Returns false on a system that can't do it.
bool adopt_orphans();

/// The path of this process's cgroup for a controller, such as `memory`. Empty if it has none.
std::string control_group(std::string_view controller);

/// Identifies this process's PID namespace; 0 if unknown.
std::uint64_t pid_namespace();

/// The pid that a process in a container has inside it. Nothing if the process is in our own PID namespace.
std::optional<int> pid_in_container(int pid);

/// The lasting identity (pid, start time and namespace) of a process in our own PID namespace.
ProcessId identify_process(int pid);

/// The process's pid, or nothing if the process is in another PID namespace.
std::optional<int> local_pid(const ProcessId& process);

/// Process `pid` and its ancestors, nearest first. Empty if the process can't be seen.
Ancestry ancestry_of(int pid);

/// Whether this process has a file open whose path starts with `prefix`. Only Linux tells.
bool has_open_file(const std::string& prefix);

/// Whether a pid that a GPU driver reported names the same process here. In a container, the driver may
/// report the host's pids, which inside belong to other processes.
bool is_local_gpu_process(int pid);

}  // namespace gpudibs::platform
