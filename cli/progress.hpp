#pragma once

#include <string>

#include "gpudibs/probe.hpp"

namespace gpudibs::cli {

/// A bar on standard error that is redrawn in place, and wiped at the end. Off a terminal it shows nothing.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { wipe(); }

  void show(double fraction, const std::string& words);
  void wipe() noexcept;

  /// The same options, reporting here.
  [[nodiscard]] Options attached_to(Options options);

 private:
  bool shown_ = false;
};

}  // namespace gpudibs::cli
