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
  std::optional<Seconds> timeout{};  ///< limits the wait for GPUs, not the job's running time
  bool fallback = false;             ///< if no GPU is granted, run the command without one
  Naming naming = Naming::numbers_where_certain;
  /// Called just before the job starts, with the GPUs that it gets. Under `fallback` there may be none.
  std::function<void(const Decision&)> on_start{};
  Terms terms{};
};

/// Waits in the queue, claims GPUs, and replaces this process with the command. The claim ends with the
/// process. Returns only if the command can't be started, with the reason. Throws as `claim` does.
[[nodiscard]] std::error_code run(const Request& request, const Run& job, const Options& options = {});

}  // namespace gpudibs
