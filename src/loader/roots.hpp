#pragma once

#include <string>
#include <vector>

#include "loader/link_map.hpp"
#include "loader/subject.hpp"

// Which of a package's libraries must load. Many packages ship optional back ends, which may fail to.
namespace gpudibs::loader {

/// Builds of one library for different versions of something, such as FFmpeg. It is enough that one loads.
struct Variants {
  std::vector<std::string> paths{};
  bool required = false;
  bool global = false;      ///< the package opens the library with RTLD_GLOBAL
  bool expendable = false;  ///< the package's Python code shows that it can be imported without the library
};

/// The libraries that the package's own code opens, with the required ones first.
std::vector<Variants> roots_of(const Subject& subject, ElfCache& files);

/// A path without its digits and dots, so that builds of one library for different versions compare equal.
std::string variant_key(std::string path);

/// Whether a library links one of torch's libraries.
bool links_host(const std::string& path, ElfCache& files);

/// Whether a library holds CUDA kernels, or links CUDA, NVIDIA's driver or torch.
bool is_gpu_file(const std::string& path, ElfCache& files);

/// Whether the failure of an optional library shows that its package is broken. Merely lacking a third
/// party's library does not, since that is normal for an unused back end.
bool is_fault_of_package(const std::string& path, const Failure& failure, ElfCache& files);

/// Whether any of `words` occurs in the subject's Python source. True for files that are in no package.
bool source_mentions(const Subject& subject, const std::vector<std::string_view>& words);

}  // namespace gpudibs::loader
