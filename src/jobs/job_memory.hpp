#pragma once

#include <map>
#include <optional>

#include "gpudibs/probe.hpp"
#include "platform/deadline.hpp"

namespace gpudibs::jobs {

/// Asks the driver, now and then, how much GPU memory jobs use.
class MemorySampler {
 public:
  /// If a sample is due: for each process, the most that it and its descendants have on one GPU. Empty for a
  /// saved machine, and while the driver fails.
  std::map<int, Bytes> sample(Seconds period, std::optional<Vendor> vendor, const Options& options);

 private:
  platform::Instant next_ = platform::after(Seconds(0.25));
};

}  // namespace gpudibs::jobs
