#pragma once

#include <string>
#include <vector>

#include "doctor/checks.hpp"
#include "packages/fault.hpp"

namespace gpudibs {

/// Gathers the findings on packages. Those with one cause become one, and the errors share one remedy.
class PackageFindings {
 public:
  void add(Finding finding) { plain_.push_back(std::move(finding)); }

  /// Adds a finding whose remedy is to come from `fault`. `label` names the package that the fault stops.
  void add(Finding finding, const packages::Fault& fault, const std::string& label);

  void append_to(Findings& findings, const packages::PythonEnvironment& environment);

 private:
  struct Troubled {
    Finding finding;
    packages::Fault fault;
    std::vector<std::string> labels;
  };
  Findings plain_;
  std::vector<Troubled> warnings_;
  std::vector<Troubled> errors_;
};

}  // namespace gpudibs
