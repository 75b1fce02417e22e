#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/probe.hpp"

namespace gpudibs {

struct UserUsage {
  std::string user{};
  Seconds gpu_time{};       ///< time with GPUs claimed; a shared GPU counts as the claimed fraction
  Seconds idle_gpu_time{};  ///< the part of `gpu_time` in which samples showed no work
  std::size_t claims = 0;
  Seconds waited{};  ///< the time that the user's claims spent in the queue, in all
  Seconds longest_wait{};
};

struct Usage {
  std::optional<Time> since{};
  std::vector<UserUsage> users{};  ///< sorted by GPU time, the most first
  std::vector<std::string> warnings{};
};

/// Sums each user's claims, including live ones, from the machine's usage log. Throws InputError if the
/// machine keeps no such log.
Usage usage(std::optional<Time> since = std::nullopt, const Options& options = {});

}  // namespace gpudibs
