#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "packages/package.hpp"

// What packages and libraries load in ways that their ELF headers don't show.
namespace gpudibs::loader {

struct KnownPackage {
  std::string_view module;
  /// The starts of the names of the files that it must load, in order. Its other files are optional.
  std::string_view files{};
  bool preloads_wheels = false;     ///< it opens the libraries of NVIDIA's wheels by their paths
  bool compiles_kernels = false;    ///< as it runs, for the GPU at hand
  bool works_without_cuda = false;  ///< the one build is for CPUs too, so it is often installed with no CUDA
};

/// All false and empty for one that we know nothing of.
KnownPackage known_package(std::string_view module);

/// Whether it opens NVIDIA's libraries through cuda-pathfinder, which looks in their wheels and in CUDA_HOME,
/// and takes any major version.
bool uses_pathfinder(const packages::Package& package);

/// Whether it finds the libraries in NVIDIA's wheels with no help from its search paths.
bool preloads_wheels(const packages::Package& package);

/// The names that a library passes to `dlopen` when it is first used.
std::vector<std::string> opened_later(const std::string& path, const packages::PythonEnvironment& environment,
                                      const packages::Package& package);

/// Whether a file is another project's library, which a wheel brings along.
bool is_vendored(std::string_view path);

/// The same for files that are builds of one library for different versions of something.
std::string variant_key(std::string path);

/// Of bitsandbytes' libraries, the one that it would load, which may not exist. Nothing for other packages,
/// or where torch has no CUDA.
std::optional<std::string> chosen_variant(const packages::PythonEnvironment& environment,
                                          const packages::Package& package);

}  // namespace gpudibs::loader
