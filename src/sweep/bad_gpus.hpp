#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gpudibs/units.hpp"

namespace gpudibs::sweeps {

/// Finds GPUs on which a sweep's jobs fail through no fault of their own. Jobs with a bad parameter also fail
/// at once, and one after another on the GPU that they keep freeing. So one of them is tried on GPUs that are
/// known to work, and only if it does better there is the GPU set aside. GPUs are named by their labels.
class BadGpus {
 public:
  using Gpus = std::vector<std::string>;

  /// A job that fails sooner has failed at once. It allows for importing a framework.
  static constexpr Seconds start_up{30};

  struct Verdict {
    Gpus set_aside;
    std::vector<std::size_t> run_again;
  };

  /// The job has succeeded, or got past its start.
  Verdict note_success(std::size_t job, const Gpus& gpus);

  /// The job has failed at once.
  Verdict note_failure(std::size_t job, const Gpus& gpus);

  /// Those that are set aside, or under suspicion while a job is tried elsewhere.
  [[nodiscard]] Gpus excluded() const;

  /// Those that keep failing jobs. Others go first, or a quick failure might keep the sweep from ever trying
  /// one.
  [[nodiscard]] Gpus suspects() const;

  /// Where the job must run; empty for anywhere.
  [[nodiscard]] Gpus only_for(std::size_t job) const {
    return trial_ && trial_->job == job ? trial_->gpus : Gpus();
  }

 private:
  struct Trial {
    std::string suspect;
    std::size_t job;
    Gpus gpus;
  };

  void start_trial(Verdict& verdict);

  std::map<std::string, std::vector<std::size_t>> failures_;  // on each GPU since its last success
  std::map<std::string, Gpus> last_success_;                  // on each GPU: all the GPUs of that job
  std::set<std::size_t> at_fault_;  // jobs that failed their trial, and so say nothing of a GPU
  Gpus set_aside_;
  std::optional<Trial> trial_;
};

}  // namespace gpudibs::sweeps
