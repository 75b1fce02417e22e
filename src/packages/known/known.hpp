#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/doctor.hpp"
#include "gpudibs/errors.hpp"
#include "gpudibs/units.hpp"
#include "packages/fault.hpp"
#include "packages/known/host.hpp"
#include "packages/package.hpp"

// What gpudibs knows of particular Python packages, beyond what their metadata and ELF headers show.
namespace gpudibs::packages {

/// The GPUs, driver and CPU that a build of a Python package must suit, for gpudibs to recommend it.
struct WantedBuild {
  std::vector<Capability> gpus{};
  std::optional<int> cuda_release{};  ///< the newest CUDA that the driver supports: 128 for 12.8
  bool for_arm = false;               ///< the machine's CPU is aarch64
};

/// How one particular Python package loads its GPU code, and how to repair its installation. A string that
/// lists names separates them with spaces. Any function pointer may be null.
struct KnownPackage {
  template <class Answer>
  using Question = Answer (*)(const PythonEnvironment& environment, const Package& package);

  std::string_view module{};
  /// Name prefixes of other installed packages that hold this one's native code, as `jaxlib` does for jax.
  std::string_view parts{};
  std::string_view plug_ins{};  ///< a namespace package that holds more of its native code
  /// File name prefixes of the libraries that must load for the package to work, in the order of loading. Its
  /// other libraries are optional.
  std::string_view required_files{};
  std::string_view global_file{};  ///< the entry of `required_files` that is opened with RTLD_GLOBAL
  /// File name prefix of the package's library that calls `dlopen` on `opened_later`, on their first use.
  std::string_view opener{};
  std::string_view opened_later{};  ///< CUDA libraries, without `.so`, that `opener` passes to `dlopen`
  /// The file name of a library whose presence shows that GPU kernels are compiled at run time.
  std::string_view compiler_file{};
  /// The library that the package falls back on when it picks no CUDA library (see `chosen_library`).
  std::string_view cpu_library{};
  std::string_view choice_variable{};  ///< the environment variable that overrides `chosen_library`
  std::string_view on_conda{};         ///< the argument of `conda install` that gets a CUDA build
  std::string_view on_pypi{};          ///< the name on PyPI of a CUDA build; `{}` is CUDA's major version

  /// Python source whose function `compute` does a matrix product and a convolution with this framework.
  const char* const* operation = nullptr;

  /// The package refuses to import unless it was built for the same CUDA version as torch. This is how many
  /// digits it compares: 2 for the major version, 3 for the minor too, 0 if it does not check.
  std::size_t host_cuda_digits = 0;
  bool always_examined = false;   ///< `doctor` reports on the package even if it has no GPU code
  bool preloads_wheels = false;   ///< the package opens the libraries of NVIDIA's wheels by full paths
  bool compiles_kernels = false;  ///< the package compiles its kernels at run time, for the GPU at hand
  bool is_optional_part = false;  ///< another framework brings the package along, and mostly works without it
  bool needs_gpu = false;         ///< the package can't compute on the CPU
  bool works_without_cuda = false;  ///< one build serves GPUs and CPUs, so missing CUDA is only a warning

  /// The major version of CUDA that the package is built for. Used if no name like `cupy-cuda12x` shows it.
  Question<std::optional<int>> cuda_major = nullptr;
  /// Whether the installed build of the package can use NVIDIA's GPUs at all.
  Question<bool> has_cuda = nullptr;
  /// Whether the installed build of the package can use Intel's GPUs.
  Question<bool> has_xpu = nullptr;
  /// For a package that ships one library for each CUDA version: the path of the one that it would load. The
  /// file may not exist.
  Question<std::optional<std::string>> chosen_library = nullptr;
  /// Why the package would not open its GPU libraries: another installed package has the wrong version.
  Question<std::optional<Fault>> refusal = nullptr;
  /// Why the installed build of the package can't use AMD's GPUs.
  Question<std::optional<Problem>> lacks_rocm = nullptr;
  /// How to install a build of the package that suits a machine, if one is known.
  std::optional<Fix> (*how_to_get_build)(const PythonEnvironment&, const Package&,
                                         const WantedBuild&) = nullptr;
  /// The version of the package that goes with this torch. Nothing for a torch that is newer than we know.
  std::optional<std::string> (*release_for)(const Host& host) = nullptr;

  /// Whether the package is a framework such as torch or jax, which opens its own libraries and is expected
  /// to run on every GPU.
  [[nodiscard]] bool is_framework() const { return !required_files.empty(); }
};

/// Each is defined in a file named after its package, such as torch.cpp, and is listed in `known_packages`.
extern const KnownPackage known_bitsandbytes, known_ctranslate2, known_cupy, known_jax, known_onnxruntime,
    known_tensorflow, known_torch, known_torchaudio, known_torchvision, known_triton;

/// Every Python package that gpudibs has special knowledge of, in the order in which `doctor` reports them.
std::span<const KnownPackage* const> known_packages();

/// What gpudibs knows of the package that is imported as `module`. All defaults if it knows nothing special.
const KnownPackage& known_package(std::string_view module);

/// Calls the function pointer `question` in the KnownPackage for `package`. Nothing if that pointer is null.
template <class Answer>
std::optional<Answer> ask(KnownPackage::Question<std::optional<Answer>> KnownPackage::* question,
                          const PythonEnvironment& environment, const Package& package) {
  const auto function = known_package(package.module).*question;
  return function == nullptr ? std::nullopt : function(environment, package);
}

/// The fix that installs the package's build for a major version of CUDA that suits `wanted`, if one does.
std::optional<Fix> how_to_switch_cuda(const PythonEnvironment& environment, const Package& package,
                                      const WantedBuild& wanted);

/// The fix that replaces the installed torch by a build that suits `wanted`, if one is known.
std::optional<Fix> how_to_get_torch(const PythonEnvironment& environment, const Package& package,
                                    const WantedBuild& wanted);

/// The build of torch to install for a machine. Nothing if none that we know of suits it.
std::optional<TorchBuild> torch_build_for(const WantedBuild& wanted);

/// The requirement that supplies a top-level module which packages often import without declaring it.
std::optional<Requirement> supplier_of(std::string_view module);

/// Whether a package finds the libraries in NVIDIA's wheels without help from the loader's search paths.
bool preloads_wheels(const Package& package);

/// The other names and paths that a package tries if it fails to open the CUDA library `soname`.
std::vector<std::string> substitutes_for(const std::string& soname, const Package& package);

}  // namespace gpudibs::packages
