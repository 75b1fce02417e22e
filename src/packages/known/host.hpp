#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "packages/fault.hpp"
#include "packages/package.hpp"

// What gpudibs knows of torch, here called the "host" of compiled extensions. They link against its libraries
// with no search path to them, and so need torch to be imported first.
namespace gpudibs::packages {

/// The installed copy of torch, the "host" whose libraries compiled extensions link against.
struct Host {
  static constexpr const char* name = "torch";
  static constexpr const char* index = "PyTorch's own index";

  std::string folder{};
  std::string version{};  ///< the release, without a local part such as `+cu124`
  std::string cuda{};     ///< the CUDA version that it was built with, such as `12.4`; empty for none
};

std::optional<Host> find_host(const PythonEnvironment& environment);

/// Whether a library with this file name is one of torch's own, such as `libc10.so`.
bool is_host_library(std::string_view name);

/// Whether a symbol is in torch's stable C interface, which a library may use without linking against torch.
bool is_stable_host_symbol(std::string_view name);

/// A simulated process, into which `import_host` loads the libraries that `import torch` would load.
struct Importer {
  std::function<bool(const std::string& path, bool global)> open;  ///< as `dlopen`; false on failure
  std::function<bool(std::string_view part_of_path)> has_loaded;
};

/// Opens in `process` the libraries that `import torch` opens, in the same order. Returns false if the import
/// would fail; the last call of `process.open` is then the one that caused the failure.
bool import_host(const Host& host, const PythonEnvironment& environment, const Importer& process);

/// Explains that a compiled extension does not suit the installed torch, and how to make the two match.
/// `extension` is the installed package that owns the compiled file, or null if none does. `built_for` is the
/// torch version that was embedded in the file when it was built, if any.
Fault built_for_another_host(const PythonEnvironment& environment, const Distribution* extension,
                             std::optional<std::string> built_for);

}  // namespace gpudibs::packages
