#pragma once

#include <string>
#include <vector>

#include "loader/link_map.hpp"
#include "loader/subject.hpp"

// Which of a package's files must load. Many ship back ends that they can do without.
namespace gpudibs::loader {

/// Files whose names differ only in their digits, such as one for each FFmpeg. It is enough that one loads.
struct Variants {
  std::vector<std::string> paths{};
  bool required = false;
  bool global = false;
  bool expendable = false;  ///< the package is seen to be imported without it
};

/// The required ones come first.
std::vector<Variants> roots_of(const Subject& subject, ElfCache& files);

bool needs_torch(const std::string& path, ElfCache& files);

/// Whether it has kernels, or links CUDA or torch.
bool is_gpu_file(const std::string& path, ElfCache& files);

/// Whether a file that is not required fails in a way that optional back ends don't: they lack a library.
bool is_fault_of_package(const std::string& path, const Failure& failure, ElfCache& files);

/// Whether any of these words is in the package's Python code. True if there is no package to tell.
bool source_mentions(const Subject& subject, const std::vector<std::string_view>& words);

}  // namespace gpudibs::loader
