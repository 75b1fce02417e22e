#pragma once

#include <set>
#include <string>
#include <vector>

#include "packages/fault.hpp"

// The commands of the tools that make Python environments: pip, uv, conda, poetry and pixi.
namespace gpudibs::packages {

/// How to run pip, or uv's stand-in for it, on an environment: such as `pip` or `uv pip`.
std::string pip_of(const PythonEnvironment& environment);

/// The command, conda's or pixi's, that installs conda's packages into an environment.
std::string conda_install(const PythonEnvironment& environment);

/// The index of PyTorch's that a package came from, going by its version: `cu126` for `2.7.1+cu126`.
std::string backend_of(const Distribution& package);

/// Whether the installed build of a package can be fetched again. One from a URL or a local build can't.
bool can_be_restored(const Distribution& package);

/// One shell command that carries out `fix` with the tool that made the environment. It names the packages in
/// `kept` at their present versions, so that the tool leaves them alone and honours their pins. It ends by
/// undoing the install of `twins`: names such as `onnxruntime`, which overwrite an installed
/// `onnxruntime-gpu`.
std::string command_for(const PythonEnvironment& environment, const Fix& fix, const Distributions& kept,
                        const std::set<std::string>& twins);

}  // namespace gpudibs::packages
