#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/architecture.hpp"
#include "gpudibs/decision.hpp"
#include "gpudibs/probe.hpp"

namespace gpudibs {

struct Toolkit {
  std::string root{};
  std::string nvcc{};
  std::string version{};   ///< the CUDA version, such as `13.0`
  std::string found_by{};  ///< what led to the toolkit, such as `CUDA_HOME`, `PATH` or `pip`
  std::string host_compiler{};
  std::vector<std::string> include_dirs{};
  std::vector<std::string> library_dirs{};
  std::vector<Capability> capabilities{};  ///< what the toolkit's nvcc can build for, ascending
  Environment libraries{};  ///< the file to link for each of CUDA's libraries, by a name such as `cublas`
  std::vector<std::string> run_paths{};  ///< where a binary that links those must look for them at run time
};

struct BuildTarget {
  Architecture architecture{};
  bool cubin = true;
  bool ptx = false;

  bool operator==(const BuildTarget&) const = default;
};

struct BuildPlan {
  bool cuda = false;
  std::string reason{};              ///< why CUDA is or is not used, and if not, how to get it
  std::optional<Toolkit> toolkit{};  ///< a working toolkit, even if the plan is for a CPU build
  std::vector<BuildTarget> architectures{};
  std::vector<std::string> defines{};
  std::vector<std::string> compile_flags{};  ///< for the C++ compiler
  std::vector<std::string> nvcc_flags{};
  std::vector<std::string> link_flags{};
  std::vector<std::string> warnings{};
  int jobs = 1;  ///< how many compilers to run at once
};

/// Decides whether and how to build with CUDA, from the toolkits, the GPUs, and the variables FORCE_CUDA,
/// FORCE_CPU, TORCH_CUDA_ARCH_LIST and CUDAARCHS. `cuda_major` admits only toolkits of that major version.
/// Without it, a toolkit that suits the installed torch is preferred. A plan says CUDA only after its toolkit
/// has compiled a small source. Throws NoDeviceError if FORCE_CUDA=1 can't be met.
BuildPlan build_plan(std::optional<int> cuda_major = std::nullopt, const Options& options = {});

/// A release of torch, and the version of CUDA that it was built with, which is empty for a CPU-only build.
struct TorchRelease {
  std::string version{};
  std::string cuda{};
};

/// As `build_plan`, for an extension of this torch.
BuildPlan build_plan_for(const TorchRelease& torch, const Options& options = {});

/// How to run somebody else's build.
struct PlannedCommand {
  BuildPlan plan;
  Environment variables{};  ///< they put the plan to setuptools, torch and CMake
};

/// Plans for a command such as `pip install …`, with CUDA or else ROCm. It may make a folder of links in the
/// user's cache. Throws NoDeviceError if the build is bound to fail.
PlannedCommand plan_command(const std::vector<std::string>& command, const Options& options = {});

/// Whether a name such as `cublas`, as it follows `-l`, is that of one of NVIDIA's libraries.
bool is_cuda_library(std::string_view name);

/// MAX_JOBS, or else as many compilers as the processors and the spare memory allow. Throws InputError.
int compiler_jobs();

/// Calls `make`, unless `output` was last made by the same `recipe` from files that have not changed since.
/// `make` must list those files in `output` + `.d`, as a compiler's `-MD` does, and return whether it
/// succeeded. At most `jobs` such calls run at once in the process. Returns false if `make` did.
bool remake(const std::string& output, const std::string& recipe, int jobs,
            const std::function<bool()>& make);

/// The `.cu` sources of one library, and how to compile them.
struct Kernels {
  std::string output{};  ///< the one object file to make; other files go beside it
  std::vector<std::string> sources{};
  std::vector<std::string> nvcc{};  ///< the program and its flags
  std::string host_compiler{};
  std::vector<std::string> device_link_flags{};
  int jobs = 1;
};

struct Compilation {
  bool succeeded = true;
  std::string log{};  ///< each command that was run, and what it printed
};

/// Compiles in parallel what has changed, with a device link if the flags ask for one or the sources need
/// one. `output` + `.deps` then lists the sources and headers in make's syntax.
Compilation compile_kernels(const Kernels& kernels);

/// C++ source text that embeds `plan.reason` in a binary, for `gpudibs features` and `gpudibs check` to show.
std::string feature_source(const BuildPlan& plan);

/// Formats a target as `8.0`, `9.0a`, `12.0+PTX`, or `8.0-virtual` for PTX alone.
std::string to_string(const BuildTarget& target);

}  // namespace gpudibs
