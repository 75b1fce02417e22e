#pragma once

#include <optional>

#include "packages/fault.hpp"
#include "trial/clash.hpp"

// Explains a failed import from the installed packages' records, and finds the fixes for it.
namespace gpudibs::trial {

/// Reports a file that was deleted or overwritten, if that is why the import failed.
std::optional<packages::Fault> damage_behind(const packages::PythonEnvironment& environment,
                                             const Failure& failure, const Clash& clash);

/// Gives a failure's root cause, the packages that clash, and the ways to mend it.
packages::Fault explain(const packages::PythonEnvironment& environment, const Failure& failure,
                        const Clash& clash);

/// Whether a failure is only for want of a package that nothing requires.
bool lacks_only_an_extra(const packages::PythonEnvironment& environment, const Failure& failure);

}  // namespace gpudibs::trial
