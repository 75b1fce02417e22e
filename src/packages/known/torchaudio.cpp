#include "base/version.hpp"
#include "packages/known/known.hpp"

namespace gpudibs::packages {
namespace {

std::optional<std::string> torchaudio_for(const Host& torch) {
  if (version_numbers(torch.version).size() != 3 || !satisfies(torch.version, ">=2.1,<2.12"))
    return std::nullopt;
  return torch.version;
}

}  // namespace

const KnownPackage known_torchaudio{
    .module = "torchaudio", .host_cuda_digits = 3, .release_for = torchaudio_for};

}  // namespace gpudibs::packages
