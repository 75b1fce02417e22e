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
  jit,      ///< after the driver has compiled its PTX
  partial,  ///< some of it does, as is usual for a library that is split by architecture
  wont_run,
  no_gpu_code,
  unknown,    ///< the GPU's compute capability is not known
  wont_load,  ///< whatever its GPU code is: see `CheckReport::load`
};

enum class LoadVerdict : std::uint8_t { loads, wont_load, not_checked };

/// Whether the dynamic loader would load it, in this process's environment.
struct LoadReport {
  LoadVerdict verdict = LoadVerdict::not_checked;
  std::string detail{};  ///< the evidence, or why it was not checked
  std::string remedy{};  ///< empty unless it won't load
};

enum class ImageKind : std::uint8_t { cubin, ptx, lto };

/// Where in a file its GPU code is.
enum class Placing : std::uint8_t {
  fatbin,     ///< in .nv_fatbin, which is all that cuobjdump lists
  prelink,    ///< in __nv_relfatbin: input to a device link
  elsewhere,  ///< loaded by the library's own code
};

struct Images {
  ImageKind kind = ImageKind::cubin;
  Architecture architecture{};
  Placing placing = Placing::fatbin;
  bool stub = false;  ///< they hold no kernel, and count for nothing
  std::size_t count = 0;
};

struct CheckedFile {
  std::string name{};
  std::vector<Images> images{};
};

struct CheckedGpu {
  std::optional<int> index{};  ///< absent for one that was only described
  std::optional<std::string> name{};
  std::optional<Capability> compute_capability{};
  Fit fit = Fit::unknown;
  std::string detail{};
};

struct CheckReport {
  std::string target{};
  std::vector<CheckedFile> files{};  ///< those with GPU code
  std::vector<CheckedGpu> gpus{};
  std::optional<std::string> build_reason{};  ///< from its feature record
  std::vector<std::string> missing_cpu_features{};
  std::vector<std::string> warnings{};
  LoadReport load{};
  std::optional<std::string> built_for_torch{};  ///< from its feature record

  /// False only if it won't load, or won't run on one of the GPUs.
  [[nodiscard]] bool ok() const;
};

/// Where it is to run. What is left out is this machine's.
struct Deployment {
  std::vector<Capability> gpus{};
  std::optional<std::string> driver{};  ///< `535.54.03`, or `535` for any release of that branch
};

/// Reads a library, program, object, static archive, wheel, folder or installed package, without loading it.
CheckReport check(const std::string& target, const Deployment& deployment = {}, const Options& options = {});

std::string explain(const CheckReport& report);

std::string_view to_string(Fit fit);
std::string_view to_string(LoadVerdict verdict);
std::string_view to_string(ImageKind kind);
std::string_view to_string(Placing placing);

}  // namespace gpudibs
