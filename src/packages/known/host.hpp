#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "gpudibs/errors.hpp"
#include "packages/package.hpp"

// The host is the package that compiled extensions link against. They have no search path to its libraries,
// and count on its being imported first. The host is torch, and torch.cpp defines these functions.
namespace gpudibs::packages {

/// The installed copy of the host, which is the package that compiled extensions link against.
struct Host {
  static constexpr const char* name = "torch";
  static constexpr const char* index = "PyTorch's own index";

  std::string folder{};
  std::string version{};  ///< the release, without a local part such as `+cu124`
  std::string cuda{};     ///< the CUDA version that it was built with, such as `12.4`; empty for none
};

std::optional<Host> find_host(const PythonEnvironment& environment);

/// Whether a library with this file name is one of the host's own, such as `libc10.so`.
bool is_host_library(std::string_view name);

/// Whether a symbol is in the host's stable C interface, which a file may use without linking the host.
bool is_stable_host_symbol(std::string_view name);

/// The simulated process into which `import_host` loads libraries.
struct Importer {
  std::function<bool(const std::string& path, bool global)> open;  ///< as `dlopen`; false on failure
  std::function<bool(std::string_view part_of_path)> has_loaded;
};

/// Opens the libraries that importing the host opens, in the same order. Returns false if the import would
/// fail, and then the last call of `open` is the one that failed it.
bool import_host(const Host& host, const PythonEnvironment& environment, const Importer& process);

/// Explains that an extension does not suit the installed host, and how to make the two match. `extension` is
/// null if no distribution owns the file. `built_for` is the host's version in the file's feature record.
Problem built_for_another_host(const PythonEnvironment& environment, const Distribution* extension,
                               std::optional<std::string> built_for);

}  // namespace gpudibs::packages
