#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <csignal>
#include <string>
#include <system_error>
#include <vector>

#include "platform/file.hpp"
#include "platform/signals.hpp"

// What the POSIX sources share. Nothing outside src/platform includes this.
namespace gpudibs::platform {

struct Native {
  static int of(const File& file) { return static_cast<int>(file.handle_); }

  /// Takes the result of a call that opens a file. A negative one gives a File with errno as its error.
  static File adopt(int descriptor);
};

inline std::error_code to_error(int number) {
  return {number, std::generic_category()};
}

/// For the result of a call that returns 0 or sets errno.
inline std::error_code error_of(int result) {
  return result == 0 ? std::error_code() : to_error(errno);
}

sigset_t signal_set(std::initializer_list<Signal> signals);

// linux/ and macos/ each define the rest.

/// Two descriptors that close on exec. Each returns 0, or sets errno.
int open_pipe(int* ends);
int open_socket_pair(int* ends);

void close_descriptors_from(int first);

/// What `ps` calls this process.
void set_process_name(const char* name);

char** environment_block();

timespec modification_time(const struct stat& status);

}  // namespace gpudibs::platform
