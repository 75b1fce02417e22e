#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpudibs::platform {

/// An environment variable's value, which may be empty. Nothing if the variable is unset.
std::optional<std::string> get_env(const char* name);

/// An environment variable's value. Nothing if the variable is unset or empty.
inline std::optional<std::string> get_nonempty_env(const char* name) {
  std::optional<std::string> value = get_env(name);
  if (value && value->empty()) return std::nullopt;
  return value;
}

/// Sets an environment variable, or unsets it if `value` is absent. Other threads may read variables while
/// one is set, but not while one is unset.
void set_env(const std::string& name, const std::optional<std::string>& value);

/// The folders in an environment variable that lists them, such as PATH.
std::vector<std::string> folders_listed_in(const char* name);

/// The command line after the program's name. On Windows it is converted to UTF-8.
std::vector<std::string> program_arguments(int argc, char** argv);

/// The sorted names of the environment variables that start with `prefix`.
std::vector<std::string> variables_starting_with(std::string_view prefix);

/// This machine's name, without its domain.
std::string host_name();

/// The operating system and the processor as `uname` names them, such as `Linux` and `x86_64`.
struct SystemName {
  std::string system;
  std::string processor;
};

SystemName system_name();

/// The shell command that removes `entry` from a list variable, such as LD_LIBRARY_PATH.
std::string command_to_remove(const char* variable, std::string_view entry);

}  // namespace gpudibs::platform
