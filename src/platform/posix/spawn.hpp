#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "platform/child.hpp"
#include "platform/posix/native.hpp"

namespace gpudibs::platform {

/// The null-terminated array of C strings that exec wants. It points into `strings`.
inline std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  auto pointers = transformed(strings, [](const std::string& one) { return const_cast<char*>(one.c_str()); });
  pointers.push_back(nullptr);
  return pointers;
}

/// This process's environment with `changes` made, as `NAME=value` strings.
inline std::vector<std::string> environment_with(const Environment& changes) {
  std::vector<std::string> entries = all_settings();
  std::erase_if(entries, [&](std::string_view setting) {
    return std::ranges::count(changes, text::take_until(setting, '='), &Environment::value_type::first) > 0;
  });
  for (const auto& [name, value] : changes) entries.push_back(text::join({name, value}, "="));
  return entries;
}

/// The descriptors and signal settings that posix_spawn sets up for a child. By default no signal is blocked.
class SpawnActions {
 public:
  SpawnActions() {
    ::posix_spawn_file_actions_init(&actions_);
    ::posix_spawnattr_init(&attributes_);
    ::posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGMASK);
    block(signal_set({}));
  }
  SpawnActions(const SpawnActions&) = delete;
  SpawnActions& operator=(const SpawnActions&) = delete;
  ~SpawnActions() {
    ::posix_spawn_file_actions_destroy(&actions_);
    ::posix_spawnattr_destroy(&attributes_);
  }

  void block(const sigset_t& signals) { ::posix_spawnattr_setsigmask(&attributes_, &signals); }

  /// Gives the child its own process group, and the default action for signals that this process may ignore.
  void start_afresh() {
    const sigset_t defaults =
        signal_set({interrupt_signal, terminate_signal, hang_up_signal, broken_pipe_signal, Signal{SIGXFSZ}});
    ::posix_spawnattr_setsigdefault(&attributes_, &defaults);
    ::posix_spawnattr_setflags(&attributes_,
                               POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  }

  void pass(const File& file, int as) { ::posix_spawn_file_actions_adddup2(&actions_, Native::of(file), as); }

  /// Gives the child /dev/null for input. Its two outputs go to `output`, or to /dev/null if that is null.
  void redirect_streams(const File* output) {
    ::posix_spawn_file_actions_addopen(&actions_, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
      ::posix_spawn_file_actions_adddup2(&actions_, output ? Native::of(*output) : STDIN_FILENO, stream);
  }

  [[nodiscard]] const posix_spawn_file_actions_t* get() const { return &actions_; }
  [[nodiscard]] const posix_spawnattr_t* attributes() const { return &attributes_; }

  /// Starts a program, given by its path. Throws std::system_error.
  [[nodiscard]] Child spawn(const Command& command, const Environment& changes = {}) const {
    pid_t pid = 0;
    const int error = ::posix_spawn(&pid, command.front().c_str(), get(), attributes(),
                                    c_strings(command).data(), c_strings(environment_with(changes)).data());
    if (error != 0) throw std::system_error(to_error(error));
    return Child(pid);
  }

 private:
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
};

}  // namespace gpudibs::platform
