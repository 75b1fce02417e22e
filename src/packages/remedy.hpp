#pragma once

#include <string>
#include <vector>

#include "packages/fault.hpp"

namespace gpudibs::packages {

/// A remedy for each fault, in order. For each, it takes the first fix that breaks no pin of an installed
/// package, and joins those fixes into one command, which all such faults share. Any other fault gets its
/// advice, which may be empty.
std::vector<std::string> remedies_for(const PythonEnvironment& environment, const std::vector<Fault>& faults);

inline std::string remedy_for(const PythonEnvironment& environment, const Fault& fault) {
  return remedies_for(environment, {fault}).front();
}

/// Whether every installed package's pins allow a later version of `package` than the installed one.
bool may_be_upgraded(const PythonEnvironment& environment, const Distribution& package);

}  // namespace gpudibs::packages
