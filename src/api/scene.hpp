#pragma once

#include <optional>
#include <string>
#include <vector>

#include "claim/accounting.hpp"
#include "claim/folder.hpp"
#include "gpudibs/probe.hpp"
#include "probe/needs.hpp"

namespace gpudibs {

/// A machine and its live claims, for a caller that only looks.
struct Scene {
  Machine machine;
  std::optional<claims::Folder> folder{};  ///< absent if it is not there, or can't be used
  std::optional<std::string> trouble{};    ///< why it can't be used
  std::vector<std::string> names{};        ///< in the folder
  claims::Records claims{};

  /// Lists the folder again.
  void rescan();

  [[nodiscard]] Situation situation(claims::Purpose purpose) const;
};

Scene look(Needs needs, const Options& options);

}  // namespace gpudibs
