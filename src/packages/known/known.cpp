#include "packages/known/known.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "cuda/release.hpp"

namespace gpudibs::packages {

std::span<const KnownPackage* const> known_packages() {
  static constexpr std::array all{
      &known_torch,       &known_jax,         &known_tensorflow,   &known_cupy,       &known_triton,
      &known_onnxruntime, &known_ctranslate2, &known_bitsandbytes, &known_torchaudio, &known_torchvision};
  return all;
}

const KnownPackage& known_package(std::string_view module) {
  static constexpr KnownPackage unknown;
  const auto found = std::ranges::find(known_packages(), module, &KnownPackage::module);
  return found == known_packages().end() ? unknown : **found;
}

std::optional<std::string> how_to_switch_cuda(const PythonEnvironment& environment, const Package& package,
                                              const WantedBuild& wanted) {
  const auto suits = [&](int major) {
    const auto serves = [&](Capability gpu) { return gpu >= oldest_gpu_for(major); };
    return !unmet_need(wanted.cuda_release, major) && std::ranges::all_of(wanted.gpus, serves);
  };
  const int major = suits(13) ? 13 : 12;
  if (!suits(major)) return std::nullopt;

  const KnownPackage& known = known_package(package.module);
  const Distribution* own = environment.find(package.module);
  if (own != nullptr && own->installer == "conda")
    return text::format("Run `conda install -c conda-forge {} cuda-version={}`", known.on_conda, major);
  std::vector<std::string> builds;
  for (const Distribution* one : package.distributions) {
    if (is_gpu_build(*one)) builds.push_back(one->name);
  }
  return text::format("Run `{}{}`", builds.empty() ? "" : environment.pip("uninstall -y", builds) + " && ",
                      environment.pip("install", {text::format(fmt::runtime(known.on_pypi), major)}));
}

}  // namespace gpudibs::packages
