#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "platform/child.hpp"
#include "platform/posix/native.hpp"

namespace gpudibs::platform {

/// The null-terminated array that exec wants. It points into `strings`.
inline std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& one : strings) pointers.push_back(const_cast<char*>(one.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

/// The descriptors that posix_spawn sets up for a child.
class SpawnActions {
 public:
  SpawnActions() { ::posix_spawn_file_actions_init(&actions_); }
  SpawnActions(const SpawnActions&) = delete;
  SpawnActions& operator=(const SpawnActions&) = delete;
  ~SpawnActions() { ::posix_spawn_file_actions_destroy(&actions_); }

  void pass(const File& file, int as) { ::posix_spawn_file_actions_adddup2(&actions_, Native::of(file), as); }

  /// No input, and both outputs to `output`, or nowhere.
  void redirect_streams(const File* output) {
    ::posix_spawn_file_actions_addopen(&actions_, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
      ::posix_spawn_file_actions_adddup2(&actions_, output ? Native::of(*output) : STDIN_FILENO, stream);
  }

  [[nodiscard]] const posix_spawn_file_actions_t* get() const { return &actions_; }

  /// Starts a program, given by its path, in this process's environment. Throws std::system_error.
  [[nodiscard]] Child spawn(const Command& command) const {
    pid_t pid = 0;
    const int error = ::posix_spawn(&pid, command.front().c_str(), get(), nullptr, c_strings(command).data(),
                                    environment_block());
    if (error != 0) throw std::system_error(to_error(error));
    return Child(pid);
  }

 private:
  posix_spawn_file_actions_t actions_{};
};

}  // namespace gpudibs::platform
