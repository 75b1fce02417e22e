#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/child.hpp"

// Handing a line to bash, or to /bin/sh where there is none.
namespace gpudibs::sweeps {

struct SyntaxError {
  std::size_t position;  ///< in `lines`
  std::string complaint;
};

/// Asks the shell's own parser, and runs nothing. Throws Error if the shell does not answer.
std::optional<SyntaxError> find_partial_command(const std::vector<std::string>& lines);

/// A pipeline fails if any of its commands does, other than a writer that got SIGPIPE.
platform::Command shell_command(const std::string& line);

/// Replaces `placeholder` so that the shell reads `value` there, whatever quotes it is in.
std::string substitute(const std::string& line, const std::string& placeholder, const std::string& value);

}  // namespace gpudibs::sweeps
