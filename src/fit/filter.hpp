#pragma once

#include <map>
#include <string>

#include "gpudibs/check.hpp"
#include "gpudibs/pick.hpp"
#include "select/select.hpp"

namespace gpudibs {

/// Reads the binaries that the request says its GPUs must be able to run, and returns the filter by which
/// `select` rejects the other GPUs. The binaries are read only once.
BinaryFilter binary_filter(const Request& request, const Options& options);

/// The visible GPUs on which a Workload won't run.
struct Misfits {
  std::map<std::string, std::string> reasons{};  ///< by the GPU's `key_of`
  bool is_required = false;                      ///< the workload must run, and is not only imported

  [[nodiscard]] std::optional<std::string> why(const Device& gpu) const;

  /// Whether the CPU is a better choice than this GPU.
  [[nodiscard]] bool forbid(const Device& gpu) const;
};

/// Judges a workload on a machine. Each binary is read once in a process, and its verdicts are remembered.
Misfits find_misfits(const Workload& workload, const Machine& machine, const Options& options);

}  // namespace gpudibs
