#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/child.hpp"

// Handing a line to bash, or to /bin/sh where there is none.
namespace gpudibs::sweeps {

struct SyntaxError {
  std::size_t position;  ///< the index of the faulty line, among those that were checked
  std::string complaint;
};

/// The first line that the shell's parser refuses. Runs nothing. Throws Error if the shell does not answer.
std::optional<SyntaxError> find_partial_command(const std::vector<std::string>& lines);

/// Rewrites a line for `bash -o pipefail`, so that a writer that got SIGPIPE, as before `| head`, has not
/// failed, and a background command that fails before the line ends fails the line. Most lines stay as they
/// are.
std::string with_true_statuses(const std::string& line);

/// The command that runs `line` in a shell. A pipeline fails if any part does, except by SIGPIPE.
platform::Command shell_command(const std::string& line);

/// Replaces `placeholder` so that the shell reads `value` there, whatever quotes it is in.
std::string substitute(const std::string& line, const std::string& placeholder, const std::string& value);

}  // namespace gpudibs::sweeps
