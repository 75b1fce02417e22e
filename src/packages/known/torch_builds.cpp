// Which of torch's builds suits which GPUs and driver.

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "cuda/architecture.hpp"
#include "cuda/release.hpp"
#include "packages/installer.hpp"
#include "packages/known/known.hpp"

namespace gpudibs::packages {
namespace {

struct CudaBuild {
  int cuda;  // the CUDA release of the build: 126 for cu126
  Capability oldest_gpu;
  int newest_generation;
  std::string_view releases{};        // the releases of torch that are known to have this build
  std::string_view newest_on_pypi{};  // the last release whose wheel on PyPI is this build
};

// torch's builds for Linux on x86-64, newest first, from PyTorch's release matrix.
constexpr auto torch_builds = std::to_array<CudaBuild>({
    {132, {7, 5}, 12, ">=2.15,<2.17", "2.16.0"},
    {130, {7, 5}, 12, ">=2.9,<2.17", "2.11.0"},
    {128, {7, 5}, 12, ">=2.7,<2.12", "2.10.0"},
    {126, {5, 0}, 9, ">=2.6,<2.17", "2.7.1"},
    {124, {5, 0}, 9, ">=2.4,<2.7", "2.6.0"},
    {121, {5, 0}, 9, ">=2.2,<2.6", "2.4.1"},
    {118, {3, 7}, 9, ">=2.2,<2.8"},
});

bool is_newer_than_table(const Host& torch) {
  return !overlap(torch_builds.front().releases, ">=" + torch.version);
}

bool suits(const CudaBuild& build, const WantedBuild& wanted) {
  const auto serves = [&](Capability gpu) {
    return gpu >= build.oldest_gpu && gpu.major <= build.newest_generation;
  };
  return !wanted.for_arm && !unmet_need(wanted.cuda_release, build.cuda / 10) &&
         std::ranges::all_of(wanted.gpus, serves);
}

/// The builds that the installed torch's own source lists for its release, in lines such as
/// `"12.6": { "x86_64": {50, 60, 70},`. The oldest CUDA comes first, since it runs on the most drivers.
std::vector<CudaBuild> builds_listed_by_torch(const PythonEnvironment& environment) {
  const std::string source = environment.read(Host::name, "cuda/__init__.py");
  std::string_view table = source;
  table.remove_prefix(std::min(table.find("\nPYTORCH_RELEASES_CODE_CC"), table.size()));
  std::vector<CudaBuild> builds;
  int cuda = 0;
  for (const std::string_view line : text::words(table.substr(0, table.find("\n}")), "\n")) {
    const std::vector<std::string_view> words = text::words(line, " \":{},");
    if (words.empty()) continue;
    if (const std::vector<int> release = version_numbers(words.front()); release.size() == 2)
      cuda = (release[0] * 10) + release[1];
    if (words.front() != "x86_64" || words.size() < 2) continue;
    builds.push_back({cuda, capability_of(text::to_integer(words[1]).value_or(0)),
                      text::to_integer(words.back()).value_or(0) / 10});
  }
  return builds;
}

/// The build of the installed release of torch that suits a machine.
std::optional<int> build_of_release(const PythonEnvironment& environment, const Host& torch,
                                    const WantedBuild& wanted) {
  for (const CudaBuild& build : torch_builds) {
    if (satisfies(torch.version, build.releases) && suits(build, wanted)) return build.cuda;
  }
  if (!is_newer_than_table(torch)) return std::nullopt;
  for (const CudaBuild& build : builds_listed_by_torch(environment)) {
    if (suits(build, wanted)) return build.cuda;
  }
  return std::nullopt;
}

}  // namespace

std::optional<TorchBuild> torch_build_for(const WantedBuild& wanted) {
  const auto* build =
      std::ranges::find_if(torch_builds, [&](const CudaBuild& one) { return suits(one, wanted); });
  if (build == torch_builds.end()) return std::nullopt;
  const std::string backend = text::format("cu{}", build->cuda);
  TorchBuild found{.backend = backend, .uv = "uv pip install torch --torch-backend=" + backend};
  if (!build->newest_on_pypi.empty())
    found.pip = text::format("pip install torch=={}", build->newest_on_pypi);
  return found;
}

std::optional<Fix> how_to_get_torch(const PythonEnvironment& environment, const Package& /*package*/,
                                    const WantedBuild& wanted) {
  const std::optional<Host> torch = find_host(environment);
  if (!torch) return std::nullopt;
  const std::optional<int> own = build_of_release(environment, *torch, wanted);
  const auto* other =
      std::ranges::find_if(torch_builds, [&](const CudaBuild& one) { return suits(one, wanted); });
  if (!own && (other == torch_builds.end() || is_newer_than_table(*torch))) return std::nullopt;
  const int cuda = own ? *own : other->cuda;
  const std::string note = text::format(", for the cu{} build", cuda);

  const Distribution* installed = environment.find(Host::name);
  if (installed != nullptr && installed->installer == "conda")
    return Fix{
        .commands = {text::format("{} pytorch-gpu cuda-version={}", conda_install(environment), cuda / 10)}};
  if (!own && !other->newest_on_pypi.empty())
    return Fix{.install = {{Host::name, text::format("=={}", other->newest_on_pypi)}}, .note = note};
  Fix fix{.install = {{Host::name, own ? "==" + torch->version : std::string(other->releases)}},
          .backend = text::format("cu{}", cuda),
          .note = note};
  // Packages such as torchvision must come from the same index as torch.
  for (const Distribution* one : importable(environment)) {
    if (own && known_package(one->name).host_cuda_digits > 0)
      fix.install.push_back({one->name, "==" + public_version(one->version)});
  }
  return fix;
}

}  // namespace gpudibs::packages
