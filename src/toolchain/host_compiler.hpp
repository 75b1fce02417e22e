#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/capture.hpp"

namespace gpudibs::toolchain {

/// Runs nvcc or a compiler and captures its output, waiting two minutes at most.
platform::Output run_tool(const std::vector<std::string>& command, const Options& options);

struct HostCompiler {
  std::string path;
  bool clang = false;
  int major = 0;
};

/// The C++ compilers to try, in order: those in CUDAHOSTCXX, NVCC_CCBIN and CXX, then each g++ and clang++ on
/// PATH, the default before the numbered ones. A variable that names no compiler adds a warning.
std::vector<std::string> compiler_candidates(std::vector<std::string>& warnings);

/// Asks a compiler for its family and version. Nothing if it does not run, or is neither gcc nor clang.
std::optional<HostCompiler> identify_compiler(const std::string& path, const Options& options);

/// The newest major version of gcc or clang that a toolkit allows, from the text of its crt/host_config.h.
std::optional<int> newest_supported(std::string_view host_config, bool clang);

}  // namespace gpudibs::toolchain
