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
    idle,     ///< the leftover processes never worked, so stopping them loses nothing
    stalled,  ///< the leftover processes have stopped working, so the job may be unfinished
  };

  /// How often the leftover processes are judged.
  static constexpr Seconds period{10};

  /// How long leftover processes may be idle and still count as working, as during a slow download.
  static constexpr Seconds longest_pause{60};
  /// How long a leftover `sleep` may delay the work, as in `(sleep 60; python train.py) &`.
  static constexpr Seconds longest_delay{3600};

  Leftovers(const std::vector<JobProcess>& left, Seconds now);

  Verdict judge(const std::vector<JobProcess>& left, Seconds now);
  [[nodiscard]] Seconds next_verdict() const { return period_start_ + period; }

  /// Whether the exit of a process that the job left behind fails the job. It does not if the job's script
  /// seems to have killed that process on its own way out.
  [[nodiscard]] bool is_failure(const Exit& exit, Seconds now) const;

 private:
  void begin_period(const std::vector<JobProcess>& left, Seconds now);
  bool is_delayed(const std::vector<JobProcess>& left);

  std::set<int> delays_;
  Seconds job_exit_;
  Seconds period_start_{};
  std::map<int, Seconds> processor_times_;  // by pid, as of the start of the present period
  std::map<int, Seconds> last_work_;        // when each process was last seen working, by pid
};

}  // namespace gpudibs::supervisor
