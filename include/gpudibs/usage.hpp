#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/probe.hpp"

namespace gpudibs {

struct UserUsage {
  std::string user{};
  Seconds gpu_time{};       ///< a share counts as its fraction of a GPU
  Seconds idle_gpu_time{};  ///< the part of that in which the GPUs showed no work, as sampled
  std::size_t claims = 0;
  Seconds waited{};  ///< for all of them together
  Seconds longest_wait{};
};

struct Usage {
  std::optional<Time> since{};
  std::vector<UserUsage> users{};  ///< the most GPU time first
  std::vector<std::string> warnings{};
};

/// Sums the site's usage log, with the claims that still last. Throws InputError if the site keeps none.
Usage usage(std::optional<Time> since = std::nullopt, const Options& options = {});

}  // namespace gpudibs
