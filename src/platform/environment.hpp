#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpudibs::platform {

/// An environment variable's value. Set but empty is not the same as unset.
std::optional<std::string> get_env(const char* name);

/// A variable that configures something, for which empty means unset.
inline std::optional<std::string> get_nonempty_env(const char* name) {
  std::optional<std::string> value = get_env(name);
  if (value && value->empty()) return std::nullopt;
  return value;
}

/// For a helper that has started no thread yet. Nothing unsets the variable.
void set_env(const std::string& name, const std::optional<std::string>& value);

/// The entries of a list of folders, such as PATH.
std::vector<std::string> folders_listed_in(const char* name);

/// What `main` was given after the program's name, in UTF-8 where the system has an encoding.
std::vector<std::string> program_arguments(int argc, char** argv);

/// The names of the variables that begin so, sorted.
std::vector<std::string> variables_starting_with(std::string_view prefix);

/// Without its domain.
std::string host_name();

/// The shell command that leaves a list such as LD_LIBRARY_PATH as it is now, but for one entry.
std::string command_to_remove(const char* variable, std::string_view entry);

}  // namespace gpudibs::platform
