#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/errors.hpp"
#include "gpudibs/units.hpp"
#include "packages/known/host.hpp"
#include "packages/package.hpp"

// What gpudibs knows of particular packages, beyond what their records and ELF headers show.
namespace gpudibs::packages {

/// The machine for which another build of a package is sought.
struct WantedBuild {
  std::vector<Capability> gpus{};
  std::optional<int> cuda_release{};  ///< the newest CUDA that the driver supports: 128 for 12.8
  bool for_arm = false;               ///< the machine's CPU is aarch64
};

/// The description of one package. Lists of names are separated by spaces, and any function may be null.
struct KnownPackage {
  template <class Answer>
  using Question = Answer (*)(const PythonEnvironment& environment, const Package& package);

  std::string_view module{};
  std::string_view parts{};            ///< prefixes of other distributions with the package's native code
  std::string_view plug_ins{};         ///< a namespace package with more of the package's native code
  std::string_view required_files{};   ///< prefixes of the only libraries that must load, in order
  std::string_view global_file{};      ///< the entry of `required_files` that is opened with RTLD_GLOBAL
  std::string_view opener{};           ///< prefix of the library that opens `opened_later` on first use
  std::string_view opened_later{};     ///< CUDA libraries, without `.so`, that `opener` passes to `dlopen`
  std::string_view compiler_file{};    ///< a library that shows that kernels are compiled at run time
  std::string_view cpu_library{};      ///< the library that is loaded if `chosen_library` gives none
  std::string_view choice_variable{};  ///< the environment variable that overrides `chosen_library`
  std::string_view on_conda{};         ///< what conda must be told to install for a CUDA build
  std::string_view on_pypi{};          ///< pip's requirement for a CUDA build; `{}` is CUDA's major version

  std::size_t host_cuda_digits = 0;  ///< how many digits of its CUDA version must equal the host's on import
  bool always_examined = false;      ///< `doctor` reports on the package even if it has no GPU code
  bool preloads_wheels = false;      ///< the package opens the libraries of NVIDIA's wheels by full paths
  bool compiles_kernels = false;     ///< the package compiles its kernels at run time, for the GPU at hand
  bool works_without_cuda = false;   ///< one build serves GPUs and CPUs, so missing CUDA is only a warning

  /// The major version of CUDA that the package is built for, where no distribution's name gives it.
  Question<std::optional<int>> cuda_major = nullptr;
  /// Whether the installed build of the package can use NVIDIA's GPUs at all.
  Question<bool> has_cuda = nullptr;
  /// The path of the one library that the package picks among its builds for each CUDA. It may not exist.
  Question<std::optional<std::string>> chosen_library = nullptr;
  /// Why the package refuses the other installed packages before it opens its GPU libraries.
  Question<std::optional<Problem>> refusal = nullptr;
  /// A warning about a package that loads.
  Question<std::optional<Problem>> doubt = nullptr;
  /// Why the installed build of the package can't use AMD's GPUs.
  Question<std::optional<Problem>> lacks_rocm = nullptr;
  /// How to install a build of the package that suits a machine, if one is known.
  std::optional<std::string> (*how_to_get_build)(const PythonEnvironment&, const Package&,
                                                 const WantedBuild&) = nullptr;
  /// The requirement for the release of this package that goes with the installed host, if it is known.
  std::optional<std::string> (*release_for)(const Host& host) = nullptr;

  /// Whether it is a framework: one that opens its own libraries, and is expected to run on every GPU.
  [[nodiscard]] bool is_framework() const { return !required_files.empty(); }
};

/// One description for each package, defined in the file of its name and listed in `known_packages`.
extern const KnownPackage known_bitsandbytes, known_ctranslate2, known_cupy, known_jax, known_onnxruntime,
    known_tensorflow, known_torch, known_torchaudio, known_torchvision, known_triton;

/// Every package that has a description, in the order in which `doctor` reports on them.
std::span<const KnownPackage* const> known_packages();

/// The description of the package with this top-level module. An empty description if there is none.
const KnownPackage& known_package(std::string_view module);

/// Puts one of KnownPackage's questions to a package. Nothing if its description has no such function.
template <class Answer>
std::optional<Answer> ask(KnownPackage::Question<std::optional<Answer>> KnownPackage::* question,
                          const PythonEnvironment& environment, const Package& package) {
  const auto function = known_package(package.module).*question;
  return function == nullptr ? std::nullopt : function(environment, package);
}

/// The command that swaps in a package's build for another major CUDA, from its `on_conda` or `on_pypi`.
std::optional<std::string> how_to_switch_cuda(const PythonEnvironment& environment, const Package& package,
                                              const WantedBuild& wanted);

/// Whether a package finds the libraries in NVIDIA's wheels without help from the loader's search paths.
bool preloads_wheels(const Package& package);

/// The other names and paths that a package tries if it fails to open the CUDA library `soname`.
std::vector<std::string> substitutes_for(const std::string& soname, const Package& package);

}  // namespace gpudibs::packages
