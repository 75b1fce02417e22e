#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <csignal>
#include <system_error>
#include <vector>

#include "platform/file.hpp"
#include "platform/signals.hpp"

// What the POSIX sources share. Nothing outside src/platform includes this.
namespace gpudibs::platform {

struct Native {
  static int of(const File& file) { return static_cast<int>(file.handle_); }

  /// Wraps the descriptor that a call returned. A negative one gives a closed File, with errno as its error.
  static File adopt(int descriptor);
};

inline std::error_code to_error(int number) {
  return {number, std::generic_category()};
}

/// The error of a call that returns 0 on success, and sets errno on failure.
inline std::error_code error_of(int result) {
  return result == 0 ? std::error_code() : to_error(errno);
}

sigset_t signal_set(std::initializer_list<Signal> signals);

// The functions below are defined in both linux/ and macos/.

/// These open a pipe or a socket pair in `ends`, set to close on exec. They return 0, or -1 and set errno.
int open_pipe(int* ends);
int open_socket_pair(int* ends);

void close_descriptors_from(int first);

/// Sets the name that `ps` shows for this process.
void set_process_name(const char* name);

char**& environment_block();

/// This process's environment, as `NAME=value` strings. Another thread may call `set_env` meanwhile.
std::vector<std::string> all_settings();

/// Whether a file has an ACL. Its group's permission bits then also stand for the users that the ACL names.
bool has_access_list(const std::string& path);

timespec modification_time(const struct stat& status);

}  // namespace gpudibs::platform
