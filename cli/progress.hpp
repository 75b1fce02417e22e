#pragma once

#include <string>

#include "gpudibs/probe.hpp"

namespace gpudibs::cli {

/// A progress bar on standard error, redrawn in place and wiped at the end. It shows only on a terminal.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { wipe(); }

  void show(double fraction, const std::string& words);
  void wipe() noexcept;

  /// Returns `options` with `on_progress` set to draw this bar.
  [[nodiscard]] Options attached_to(Options options);

 private:
  bool shown_ = false;
};

}  // namespace gpudibs::cli
