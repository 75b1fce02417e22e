#pragma once

#include <optional>
#include <string>
#include <vector>

#include "claims/rules/accounting.hpp"
#include "claims/store/folder.hpp"
#include "gpudibs/probe.hpp"
#include "model/needs.hpp"

namespace gpudibs {

/// A machine and its live claims, for a caller that only looks.
struct MachineState {
  Machine machine;
  std::optional<claims::Folder> folder{};  ///< absent if it is not there, or can't be used
  std::optional<std::string> trouble{};    ///< why it can't be used
  std::vector<std::string> names{};        ///< in the folder
  claims::Records claims{};

  /// Lists the folder again.
  void rescan();

  [[nodiscard]] SelectContext context(claims::Purpose purpose) const;
};

MachineState look(Needs needs, const Options& options);

}  // namespace gpudibs
