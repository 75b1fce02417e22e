#pragma once

#include <functional>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "gpudibs/decision.hpp"
#include "gpudibs/probe.hpp"
#include "gpudibs/request.hpp"
#include "gpudibs/terms.hpp"

namespace gpudibs {

struct Run {
  std::vector<std::string> command{};
  std::optional<Seconds> timeout{};  ///< for the wait, not for the job
  bool fallback = false;             ///< with no GPU granted, run with none
  Naming naming = Naming::numbers_where_certain;
  /// Told, just before the job starts, what it gets. Under `fallback` that can be nothing.
  std::function<void(const Decision&)> on_start{};
  Terms terms{};
};

/// Waits its turn, claims, and replaces this process with the command. The claim ends with the process.
/// Returns only if the command can't be started, with the reason; throws as `claim` does.
[[nodiscard]] std::error_code run(const Request& request, const Run& job, const Options& options = {});

}  // namespace gpudibs
