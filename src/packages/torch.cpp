#include "packages/torch.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "packages/package.hpp"
#include "platform/file.hpp"

namespace gpudibs::packages {
namespace {

struct TorchBuild {
  int cuda;                     // 126 for cu126
  int first_minor, last_minor;  // of torch 2
  Capability oldest_gpu;
  int newest_generation;
  std::string_view newest_on_pypi;
};

// For Linux on x86-64, from PyTorch's release matrix, newest first.
constexpr auto torch_builds = std::to_array<TorchBuild>({
    {130, 9, 11, {7, 5}, 12, "2.11.0"},
    {128, 7, 11, {7, 5}, 12, "2.10.0"},
    {126, 6, 11, {5, 0}, 9, "2.7.1"},
    {124, 4, 6, {5, 0}, 9, "2.6.0"},
    {121, 2, 5, {5, 0}, 9, "2.4.1"},
    {118, 2, 7, {3, 7}, 9, ""},
});

}  // namespace

std::optional<Torch> find_torch(const PythonEnvironment& environment) {
  const std::optional<std::string> folder = environment.folder_of("torch");
  if (!folder) return std::nullopt;
  const Distribution* distribution = environment.find("torch");
  const std::string source = '\n' + platform::read_file(*folder + "/version.py").value_or("");
  const std::string version =
      distribution != nullptr ? distribution->version : quoted_after(source, "\n__version__").value_or("");
  return Torch{*folder, version.substr(0, version.find('+')), quoted_after(source, "\ncuda"), distribution};
}

std::optional<std::string> release_for(std::string_view name, const Torch& torch) {
  const std::vector<int> release = version_numbers(torch.version);
  if (release.size() != 3 || release[0] != 2 || release[1] < 1) return std::nullopt;
  if (name == "torchvision") return text::format("torchvision==0.{}.{}", release[1] + 15, release[2]);
  if (name == "torchaudio" && release[1] <= 11) return "torchaudio==" + torch.version;
  return std::nullopt;
}

std::optional<std::string> how_to_get_torch(const PythonEnvironment& environment, const Torch& torch,
                                            const std::vector<Capability>& gpus,
                                            std::optional<int> cuda_release) {
  const auto suits = [&](const TorchBuild& build) {
    const auto serves = [&](Capability gpu) {
      return gpu >= build.oldest_gpu && gpu.major <= build.newest_generation;
    };
    return (!cuda_release || *cuda_release / 10 >= build.cuda / 10) && std::ranges::all_of(gpus, serves);
  };
  const std::vector<int> release = version_numbers(torch.version);
  const int minor = release.size() > 1 && release[0] == 2 ? release[1] : 0;
  const auto has_this_torch = [&](const TorchBuild& build) {
    return minor >= build.first_minor && minor <= build.last_minor;
  };
  const auto* build = std::ranges::find_if(
      torch_builds, [&](const TorchBuild& one) { return suits(one) && has_this_torch(one); });
  if (build == torch_builds.end()) build = std::ranges::find_if(torch_builds, suits);
  if (build == torch_builds.end()) return std::nullopt;

  std::string advice =
      text::format("Install the cu{} build of torch {} from PyTorch's own index", build->cuda,
                   has_this_torch(*build) ? torch.version : text::format("2.{}", build->last_minor));
  if (torch.distribution != nullptr && torch.distribution->installer == "conda")
    return advice + text::format(", or run `conda install -c conda-forge pytorch-gpu cuda-version={}`",
                                 build->cuda / 10);
  if (build->newest_on_pypi.empty()) return advice;
  return advice + text::format(", or run `{}` for PyPI's cu{} build",
                               environment.pip("install --force-reinstall",
                                               {"torch==" + std::string(build->newest_on_pypi)}),
                               build->cuda);
}

}  // namespace gpudibs::packages
