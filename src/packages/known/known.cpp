#include "packages/known/known.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/version.hpp"
#include "cuda/release.hpp"
#include "packages/installer.hpp"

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

std::optional<Fix> how_to_switch_cuda(const PythonEnvironment& environment, const Package& package,
                                      const WantedBuild& wanted) {
  const KnownPackage& known = known_package(package.module);
  const Distribution* own = environment.find(package.module);
  const auto build_for = [&](int major) {
    return parse_requirement(text::format(fmt::runtime(known.on_pypi), major));
  };
  const auto suits = [&](int major) {
    const auto serves = [&](Capability gpu) { return gpu >= oldest_gpu_for(major); };
    return !unmet_need(wanted.cuda_release, major) && std::ranges::all_of(wanted.gpus, serves);
  };
  // Where a build is an extra, as in `jax[cuda12]`, the installed release can stay if it has that extra.
  const auto is_extra_of_own = [&](int major) {
    const std::vector<std::string> extras = build_for(major).extras;
    return own != nullptr && std::ranges::any_of(own->requirements, [&](const Requirement& one) {
             return std::ranges::find_first_of(one.under, extras) != one.under.end();
           });
  };
  const int major = suits(13) && (is_extra_of_own(13) || !is_extra_of_own(12) || !suits(12)) ? 13 : 12;
  if (!suits(major)) return std::nullopt;

  if (own != nullptr && own->installer == "conda")
    return Fix{.commands = {
                   text::format("{} {} cuda-version={}", conda_install(environment), known.on_conda, major)}};
  Fix fix{.install = {build_for(major)}};
  if (is_extra_of_own(major)) fix.install.front().specifier = "==" + public_version(own->version);
  std::ranges::copy_if(package.distributions, std::back_inserter(fix.remove),
                       [](const Distribution* one) { return is_gpu_build(*one); });
  return fix;
}

}  // namespace gpudibs::packages
