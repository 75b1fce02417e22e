#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/architecture.hpp"
#include "gpudibs/probe.hpp"

namespace gpudibs {

/// Whether a binary's GPU code runs on a GPU.
enum class Fit : std::uint8_t {
  native,
  jit,      ///< the code runs once the driver has compiled its PTX
  partial,  ///< only some of the code runs, as is usual in a library that is split by architecture
  wont_run,
  no_gpu_code,
  unknown,    ///< the GPU's compute capability is not known
  wont_load,  ///< the binary can't be loaded at all: see `CheckReport::load`
};

enum class LoadVerdict : std::uint8_t { loads, wont_load, not_checked };

/// Whether a package or a binary loads, in this process's environment.
struct LoadReport {
  LoadVerdict verdict = LoadVerdict::not_checked;
  std::string detail{};  ///< the evidence for the verdict, or why no check was made
  std::string remedy{};  ///< how to make it load; empty if it does, or if nothing is known to work
  bool tried = false;    ///< the verdict comes from a real import; otherwise it is predicted from the files
};

enum class ImageKind : std::uint8_t { cubin, ptx, lto };

/// The part of a binary in which a piece of GPU code is stored.
enum class Placing : std::uint8_t {
  fatbin,     ///< the section .nv_fatbin, which is all that cuobjdump lists
  prelink,    ///< the section __nv_relfatbin, which is input to a device link
  elsewhere,  ///< ordinary data, which the binary's own code passes to the driver
};

struct Images {
  ImageKind kind = ImageKind::cubin;
  Architecture architecture{};
  Placing placing = Placing::fatbin;
  bool stub = false;  ///< this GPU code has no kernel, so it is ignored in judging whether the binary runs
  std::size_t count = 0;
};

struct CheckedFile {
  std::string name{};
  std::vector<Images> images{};
  std::vector<std::string> amd_targets{};  ///< such as `gfx90a:xnack+`
};

struct CheckedGpu {
  std::optional<int> index{};  ///< nvidia-smi's index; absent for a GPU that a Deployment describes
  std::optional<std::string> name{};
  std::optional<Capability> compute_capability{};
  Fit fit = Fit::unknown;
  std::string detail{};
  std::optional<std::string> gfx{};  ///< an AMD GPU's target
};

struct CheckReport {
  std::string target{};
  std::vector<CheckedFile> files{};  ///< the target's files that contain GPU code
  std::vector<CheckedGpu> gpus{};
  /// Why the binary was built with or without CUDA (`BuildPlan::reason`), if the binary has that embedded.
  std::optional<std::string> build_reason{};
  std::vector<std::string> missing_cpu_features{};
  std::vector<std::string> warnings{};
  LoadReport load{};
  /// The version of PyTorch that the binary was compiled against, if the binary has that embedded.
  std::optional<std::string> built_for_torch{};

  /// False only if the target won't load, or won't run on one of the GPUs.
  [[nodiscard]] bool ok() const;
};

/// The machine on which a binary is meant to run. An empty field is taken from this machine.
struct Deployment {
  std::vector<Capability> gpus{};
  std::optional<std::string> driver{};  ///< `535.54.03`, or `535` for any release of that branch
  std::vector<std::string> amd_gpus{};  ///< such as `gfx942`, or `gfx90a:xnack-` with a setting
};

/// Adds a GPU, given as a compute capability such as `8.6` or as an AMD target. Throws InputError.
void add_gpu(Deployment& deployment, std::string_view gpu);

/// Says whether a target loads, and on which GPUs its code runs. The target is a library, program, object,
/// static archive, wheel, folder or installed package. Only an installed package is really imported, in a
/// child process, and only if no other user can write to its environment. See `Options::no_import`.
CheckReport check(const std::string& target, const Deployment& deployment = {}, const Options& options = {});

std::string explain(const CheckReport& report);

std::string_view to_string(Fit fit);
std::string_view to_string(LoadVerdict verdict);
std::string_view to_string(ImageKind kind);
std::string_view to_string(Placing placing);

}  // namespace gpudibs
