#include "packages/known/known.hpp"

namespace gpudibs::packages {
namespace {

std::optional<int> cuda_of_ctranslate2(const PythonEnvironment& /*environment*/, const Package& package) {
  if (package.distributions.empty()) return std::nullopt;
  return package.distributions.front()->version.starts_with("3.") ? 11 : 12;
}

}  // namespace

const KnownPackage known_ctranslate2{.module = "ctranslate2",
                                     .required_files = "_ext.cpython",
                                     .opener = "libctranslate2",
                                     .opened_later = "libcublas",
                                     .works_without_cuda = true,
                                     .cuda_major = cuda_of_ctranslate2};

}  // namespace gpudibs::packages
