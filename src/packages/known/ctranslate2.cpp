#include "base/version.hpp"
#include "packages/known/known.hpp"

namespace gpudibs::packages {
namespace {

std::optional<int> cuda_of_ctranslate2(const PythonEnvironment& /*environment*/, const Package& package) {
  if (package.distributions.empty()) return std::nullopt;
  const std::optional<int> release = major_version(package.distributions.front()->version);
  if (release == 3) return 11;
  return release == 4 ? std::optional(12) : std::nullopt;
}

}  // namespace

const KnownPackage known_ctranslate2{.module = "ctranslate2",
                                     .required_files = "_ext.cpython",
                                     .opener = "libctranslate2",
                                     .opened_later = "libcublas",
                                     .works_without_cuda = true,
                                     .cuda_major = cuda_of_ctranslate2};

}  // namespace gpudibs::packages
