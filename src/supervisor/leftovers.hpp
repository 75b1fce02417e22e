#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "supervisor/launcher.hpp"

namespace gpudibs::supervisor {

/// Tells whether the processes that a job left behind are its work, or only helpers such as a log viewer.
class Leftovers {
 public:
  enum class Verdict : std::uint8_t {
    wait,
    idle,     ///< they never worked, so stopping them loses nothing
    stalled,  ///< they worked and no longer do, so the job's work may be unfinished
  };

  /// They are judged once in each such period.
  static constexpr Seconds period{10};

  /// How long work may pause, as for a slow download.
  static constexpr Seconds longest_pause{60};
  /// How long work may be put off, as by `(sleep 60; python train.py) &`.
  static constexpr Seconds longest_delay{3600};

  Leftovers(const std::vector<JobProcess>& left, Seconds now);

  Verdict judge(const std::vector<JobProcess>& left, Seconds now);
  [[nodiscard]] Seconds next_verdict() const { return period_start_ + period; }

  /// A helper that the script tells to stop as it exits has not failed.
  [[nodiscard]] bool is_failure(const Exit& exit, Seconds now) const;

 private:
  void begin_period(const std::vector<JobProcess>& left, Seconds now);
  bool is_delayed(const std::vector<JobProcess>& left);

  std::set<int> delays_;
  Seconds job_exit_;
  Seconds period_start_{};
  std::map<int, Seconds> processor_times_;  // at the start of the period, by pid
  std::map<int, Seconds> last_work_;  // by pid, so that a helper that outlives finished work is only idle
};

}  // namespace gpudibs::supervisor
