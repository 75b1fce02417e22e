#pragma once

#include <string>
#include <vector>

#include "gpudibs/probe.hpp"

namespace gpudibs::binary {

/// The files and folders of an installed Python package, named as it is imported or as pip knows it. They
/// include what its distribution put outside the package's folder. None if it is not installed.
std::vector<std::string> package_paths(const std::string& name, const Options& options);

}  // namespace gpudibs::binary
