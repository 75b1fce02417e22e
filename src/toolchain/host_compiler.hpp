#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/capture.hpp"

namespace gpudibs::toolchain {

/// A tool's output. A tool that hangs is given up on.
platform::Output run_tool(const std::vector<std::string>& command, const Options& options);

struct HostCompiler {
  std::string path;
  bool clang = false;
  int major = 0;

  /// `gcc 12`.
  [[nodiscard]] std::string label() const;
};

/// The C++ compilers to try: those that variables name, the default, and then installed ones, newest first.
/// A variable that names none adds a warning.
std::vector<std::string> compiler_candidates(std::vector<std::string>& warnings);

/// Nothing unless it runs, and is gcc or clang.
std::optional<HostCompiler> identify_compiler(const std::string& path, const Options& options);

/// The newest major version that a toolkit's crt/host_config.h supports, if it says.
std::optional<int> newest_supported(std::string_view host_config, bool clang);

}  // namespace gpudibs::toolchain
