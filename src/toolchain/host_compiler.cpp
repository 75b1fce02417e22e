#include "toolchain/host_compiler.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "base/version.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"

namespace gpudibs::toolchain {
namespace {

constexpr int newest_tried = 30;

/// The compiler in the value of a variable such as CXX, which may be a folder or `ccache g++ -pthread`.
std::optional<std::string> compiler_in(const std::string& value) {
  if (platform::is_directory(value))
    return platform::exists(value + "/g++") ? std::optional(value + "/g++") : std::nullopt;
  if (value.starts_with('/') && platform::exists(value)) return value;
  std::string name;
  for (const std::string_view word : text::words(value)) {
    if (word.starts_with('-')) break;
    name = word;
  }
  if (!text::contains(name, "/")) return platform::find_program(name);
  return platform::check_executable(name) ? std::nullopt : std::optional(platform::absolute_path(name));
}

}  // namespace

platform::Output run_tool(const std::vector<std::string>& command, const Options& options) {
  platform::Deadline deadline(Seconds(120), options);
  return platform::capture(command, deadline, text::printable(command.front()));
}

std::vector<std::string> compiler_candidates(std::vector<std::string>& warnings) {
  std::vector<std::string> paths;
  const auto add = [&](const std::optional<std::string>& path) {
    if (path && std::ranges::count(paths, *path) == 0) paths.push_back(*path);
    return path.has_value();
  };
  for (const char* name : {"CUDAHOSTCXX", "NVCC_CCBIN", "CXX"}) {
    const std::optional<std::string> value = platform::get_nonempty_env(name);
    if (value && !add(compiler_in(*value)))
      warnings.push_back(text::format("{}={} names no compiler", name, text::quote(*value)));
  }
  for (const char* family : {"g++", "clang++"}) {
    add(platform::find_program(family));
    for (int major = newest_tried; major >= 7; --major)
      add(platform::find_program(text::format("{}-{}", family, major)));
  }
  add(platform::find_program("c++"));
  return paths;
}

std::optional<HostCompiler> identify_compiler(const std::string& path, const Options& options) {
  const platform::Output macros = run_tool({path, "-dM", "-E", "-x", "c++", "/dev/null"}, options);
  if (const auto major = major_version(text::line_after(macros.text, "#define __clang_major__ ")))
    return HostCompiler{path, true, *major};
  if (const auto major = major_version(text::line_after(macros.text, "#define __GNUC__ ")))
    return HostCompiler{path, false, *major};
  return std::nullopt;
}

std::optional<int> newest_supported(std::string_view host_config, bool clang) {
  if (!clang) return major_version(text::line_after(host_config, "#if __GNUC__ > "));
  const std::optional<int> refused = major_version(text::line_after(host_config, "#if (__clang_major__ >= "));
  return refused ? std::optional(*refused - 1) : std::nullopt;
}

}  // namespace gpudibs::toolchain
