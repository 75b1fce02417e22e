#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/process.hpp"
#include "platform/file.hpp"

// Looking at processes and users.
namespace gpudibs::platform {

/// Runs no exit handler, since those of a hung driver hang too.
[[noreturn]] void exit_at_once(int status);

int own_pid();
unsigned own_uid();

/// The user who owns the files that this process creates.
unsigned effective_uid();

/// The login name, printable, or the number where there is none.
std::string user_name(unsigned uid);

/// The home folder in the system's list of users.
std::optional<std::string> home_of(unsigned uid);

struct ProcessInfo {
  std::string name;
  int parent = 0;
  std::uint64_t start_time = 0;
  int group = 0;
  bool ended = false;              ///< and its parent has not yet collected it
  Seconds processor_time{};        ///< with that of the children that it has collected
  bool ignores_interrupt = false;  ///< as a shell's background commands do
};

bool process_exists(int pid);
std::optional<ProcessInfo> process_info(int pid);
std::optional<unsigned> process_owner(int pid);

std::vector<int> all_pids();

/// The variable as the process was started with it. Only its owner and root are told, and not on every
/// system.
std::optional<std::string> variable_of(int pid, const std::string& name);

/// Empty on a system that does not tell.
std::vector<std::string> command_of(int pid);

Time started_at(const ProcessInfo& process);

/// A file that becomes ready when the process ends; not open on a system that has none. A fork may not
/// inherit it.
File watch_process(int pid);

/// Whether this very process, of our namespace, has not yet ended.
bool is_running(const ProcessId& process);

inline File watch_if_running(const ProcessId& process) {
  return is_running(process) ? watch_process(process.pid) : File();
}

/// For a helper: makes it the parent of each descendant whose own parent ends, so that it learns their exit
/// statuses. A fork does not inherit that. Returns false on a system that can't.
bool adopt_orphans();

/// The path of this process's cgroup for a controller, such as `memory`. Empty if it has none.
std::string control_group(std::string_view controller);

/// Identifies this process's PID namespace; 0 if unknown.
std::uint64_t pid_namespace();

/// A process's pid in its own namespace, which differs if it is in a container and we are not.
int innermost_pid(int pid);

/// For a process of our own namespace.
ProcessId identify_process(int pid);

/// The process's pid, unless it is of another namespace.
std::optional<int> local_pid(const ProcessId& process);

/// Empty if the process can't be seen.
Ancestry ancestry_of(int pid);

/// Whether a pid from a GPU driver means the process that has that pid here. In a container the driver may
/// give the host's pids, which belong to other processes inside.
bool is_local_gpu_process(int pid);

}  // namespace gpudibs::platform
