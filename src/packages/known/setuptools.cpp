// setuptools supplies two modules that older packages import without requiring it.

#include "packages/known/known.hpp"

namespace gpudibs::packages {

std::optional<Requirement> supplier_of(std::string_view module) {
  if (module == "pkg_resources") return Requirement{"setuptools", "<82"};  // 82 removed it
  if (module == "distutils" || module == "setuptools") return Requirement{"setuptools"};
  return std::nullopt;
}

}  // namespace gpudibs::packages
