#pragma once

#include <string>
#include <vector>

#include "packages/fault.hpp"

// The commands of the tools that make Python environments: pip, uv, conda, poetry and pixi.
namespace gpudibs::packages {

/// How to run pip, or uv's stand-in for it, on an environment: such as `pip` or `uv pip`.
std::string pip_of(const PythonEnvironment& environment);

/// The command that installs packages from one of PyTorch's own indexes, such as `cu126`, over the installed
/// copies. It uses uv, which knows where those indexes are.
std::string install_from_backend(const PythonEnvironment& environment, const std::string& backend,
                                 const std::vector<Requirement>& requirements);

/// One shell command that carries out `fix` with the tool that made the environment. It names the packages in
/// `kept` at their present versions, so that the tool leaves them alone and honours their pins.
std::string command_for(const PythonEnvironment& environment, const Fix& fix, const Distributions& kept);

}  // namespace gpudibs::packages
