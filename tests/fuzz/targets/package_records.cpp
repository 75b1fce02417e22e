// RECORD, METADATA with its versions, conda's records, Python's imports, and the report of a trial.

#include "base/version.hpp"
#include "loader/imports.hpp"
#include "packages/distribution.hpp"
#include "packages/package.hpp"
#include "target.hpp"
#include "trial/report.hpp"

void gpudibs::fuzz(std::string_view input) {
  for (const packages::Requirement& requirement :
       packages::parse_requirements(input, {{"python_version", "3.11"}})) {
    satisfies(requirement.name, requirement.specifier);
    satisfies("2.6.0", requirement.specifier);
    overlap(requirement.specifier.substr(0, 200), "<2");
    packages::cuda_major_in(requirement.name);
  }
  packages::requirements_in_message(input);
  trial::read_result({0, std::string(input), std::string(input)}, Seconds(1));
  loader::imports_in(input, "/site/a/b", "/site/a");
  packages::quoted_after(input, "cuda");
  packages::Distribution distribution;
  packages::add_record(distribution, input, "/site");
  for (const packages::RecordedFile& file : distribution.binaries) require(file.path.starts_with('/'));
  packages::add_conda_record(distribution, input, "/prefix");
}
