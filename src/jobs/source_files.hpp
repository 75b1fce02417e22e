#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "platform/child.hpp"
#include "platform/file.hpp"

// Telling a project's code from its data and its output.
namespace gpudibs::jobs {

/// Whether a file is source or configuration, by its name.
bool is_code(std::string_view path);
bool is_configuration(std::string_view path);
/// Whether a path or an option says in so many letters that it is of configuration.
bool mentions_configuration(std::string_view word);
bool has_no_ending(std::string_view path);
bool is_executable(const platform::FileInfo& info);

/// Whether a file is a script, or an ELF or Mach-O program. Data is often marked executable too.
bool is_program(const std::string& file);

/// The size above which a file is taken for data. JSON and YAML can hold data sets, and only size tells.
std::uint64_t largest_code(std::string_view path);

/// Whether the word before a path, such as `>` or `--out-file`, says that the job writes that path. An option
/// counts only before a .json path, since a flag such as `--save-model` may just precede a script or a
/// config.
bool is_output(std::string_view before, std::string_view path);

/// What git prints when it is run in `directory`. Nothing if it fails, or there is no git.
std::optional<std::string> ask_git(const std::string& directory, const platform::Command& question);

/// The commit that is checked out in `directory`. Empty if there is none.
std::string commit_in(const std::string& directory);

}  // namespace gpudibs::jobs
