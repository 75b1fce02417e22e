#include "base/format.hpp"
#include "base/version.hpp"
#include "packages/known/known.hpp"

namespace gpudibs::packages {
namespace {

std::optional<std::string> torchvision_for(const Host& torch) {
  const std::vector<int> release = version_numbers(torch.version);
  if (release.size() != 3 || !satisfies(torch.version, ">=2.1,<2.12")) return std::nullopt;
  return text::format("0.{}.{}", release[1] + 15, release[2]);
}

}  // namespace

const KnownPackage known_torchvision{
    .module = "torchvision", .host_cuda_digits = 2, .release_for = torchvision_for};

}  // namespace gpudibs::packages
