// RECORD, METADATA with its versions, conda's records, and Python's imports.

#include "base/version.hpp"
#include "loader/imports.hpp"
#include "packages/distribution.hpp"
#include "packages/package.hpp"
#include "target.hpp"

void gpudibs::fuzz(std::string_view input) {
  for (const packages::Requirement& requirement : packages::parse_requirements(input)) {
    satisfies(requirement.name, requirement.specifier);
    satisfies("2.6.0", requirement.specifier);
    packages::cuda_major_in(requirement.name);
  }
  loader::imports_in(input, "/site/a/b", "/site/a");
  packages::quoted_after(input, "cuda");
  packages::Distribution distribution;
  packages::add_record(distribution, input, "/site");
  for (const packages::RecordedFile& file : distribution.binaries) require(file.path.starts_with('/'));
  packages::add_conda_record(distribution, input, "/prefix");
}
