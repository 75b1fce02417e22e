#pragma once

#include <vector>

#include "check/loading.hpp"
#include "doctor/checks.hpp"

namespace gpudibs {

/// The outcome of a framework's tiny operations. `finding` has no remedy yet: that comes from `fault`.
struct Operated {
  Finding finding;
  std::optional<packages::Fault> fault{};
};

/// Has each of these frameworks do a matrix product and a convolution, and compares the results. They run on
/// a GPU if one is free and the framework's build can use it, and otherwise on the CPU.
std::vector<Operated> try_operations(const std::vector<const binary::Target*>& frameworks,
                                     const CheckInput& input, LoadChecker& checker);

}  // namespace gpudibs
