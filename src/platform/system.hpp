#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/file.hpp"

// What each operating system does its own way.
namespace gpudibs::platform {

struct Pipe {
  Fd read;
  Fd write;
};

/// Both ends close on exec, and are above standard error.
Pipe make_pipe();

/// Closes every other descriptor, and puts /dev/null on the standard three. For a forked child.
void keep_only(std::vector<int> descriptors);

/// This process's environment, as exec wants it.
char** variables();

/// False if this process has surely not loaded the library. It is far quicker than asking the loader.
bool may_be_loaded(std::string_view name);

std::optional<std::string> own_executable();

/// Makes a descriptor that becomes readable when the process ends; none on a system that can't. It may not
/// survive a fork.
Fd watch_process(int pid);

/// What `ps` calls this process.
void set_process_name(const char* name);

/// The folder in which users can share small files.
const char* shared_memory_folder();

bool is_network_file_system(int descriptor);

/// Whether a folder in a container seems to be on a file system that the host does not share.
bool seems_private_to_container(const std::string& folder);

/// The pid that a process knows itself by, which differs if it is in a container and we are not.
int innermost_pid(int pid);

struct ProcessInfo {
  std::string name;
  int parent = 0;
  std::uint64_t start_time = 0;  ///< with the pid, it identifies a process for good
};

std::optional<ProcessInfo> process_info(int pid);
std::optional<unsigned> process_owner(int pid);

/// Identifies this process's PID namespace; 0 if unknown.
std::uint64_t pid_namespace();

/// Whether a pid from a GPU driver means the process that has that pid here. In a container the driver may
/// give the host's pids, which are others' pids inside.
bool is_local_gpu_process(int pid);

}  // namespace gpudibs::platform
