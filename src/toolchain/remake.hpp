#pragma once

#include <string>
#include <vector>

// Dependency files, in the syntax of make that compilers write.
namespace gpudibs::toolchain {

/// The files on which a dependency file's target depends. Empty if it can't be read.
std::vector<std::string> read_dependencies(const std::string& path);

/// Throws Error.
void write_dependencies(const std::string& path, const std::string& target,
                        const std::vector<std::string>& files);

}  // namespace gpudibs::toolchain
