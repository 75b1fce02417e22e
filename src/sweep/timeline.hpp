#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "gpudibs/sweep.hpp"
#include "model/journal_entry.hpp"

namespace gpudibs::sweeps {

/// Draws which job ran on which GPU when, as SVG. Pauses of over a minute in which nothing ran are left out.
class Timeline {
 public:
  void add(const JournalEntry& attempt);
  [[nodiscard]] std::string draw(const JobList& jobs);

 private:
  struct Bar {
    double start, end;  // in seconds
    std::uint32_t gpu;
    std::uint32_t number;  // the job's number; 0 for several jobs too short to draw apart
    JobState state;
  };

  /// Shifts the bars to start at 0 and to skip long pauses. Returns the time at which the last one ends.
  double close_gaps();
  [[nodiscard]] std::vector<std::vector<Bar>> lanes_of(std::uint32_t gpu, double pixel) const;

  std::map<std::string, std::uint32_t> gpus_;
  std::vector<Bar> bars_;
};

}  // namespace gpudibs::sweeps
