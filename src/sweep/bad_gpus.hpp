#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gpudibs/units.hpp"

namespace gpudibs::sweeps {

/// Finds faulty GPUs, on which a sweep's jobs fail at once. Jobs with a bad parameter look alike: each fails
/// at once, and frees the same GPU for the next. So one failed job is retried on GPUs that are known to work,
/// and only if it does better there is the suspect GPU no longer used. GPUs are named by their labels.
class BadGpus {
 public:
  using Gpus = std::vector<std::string>;

  /// A job that fails within this time may have met a faulty GPU. The time allows for importing torch.
  static constexpr Seconds start_up{30};

  struct Verdict {
    std::optional<std::string> set_aside;  ///< a GPU that has just been found faulty
    std::vector<std::size_t> run_again;
  };

  /// Without `may_run_again`, no job is retried. A suspect GPU then only ranks last.
  explicit BadGpus(bool may_run_again = true) : may_run_again_(may_run_again) {}

  /// Notes that a job has succeeded on `gpus`, or has run there for `start_up`.
  Verdict note_success(std::size_t job, const Gpus& gpus);

  /// Notes that a job has failed on `gpus` within `start_up`.
  Verdict note_failure(std::size_t job, const Gpus& gpus);

  /// Ends the test of a suspected GPU, because the GPUs that were known to work no longer do.
  void call_off_trial();

  /// The GPUs that no job may use: those found faulty, and a suspected one while a job that failed on it is
  /// retried elsewhere.
  [[nodiscard]] Gpus excluded() const;

  /// The GPUs on which jobs keep failing. They rank last, or quick failures could keep all jobs on them.
  [[nodiscard]] Gpus suspects() const;

  /// The known-good GPUs that `job` must use, if it is being retried to test a suspected GPU. Otherwise
  /// empty.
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

  bool may_run_again_;
  std::map<std::string, std::vector<std::size_t>> failures_;  // by GPU: jobs that failed since a success
  std::map<std::string, Gpus> last_success_;                  // by GPU: all the GPUs of its last good job
  std::set<std::size_t> at_fault_;  // jobs that failed on good GPUs too, and so say nothing of a GPU
  Gpus set_aside_;
  std::optional<Trial> trial_;
};

}  // namespace gpudibs::sweeps
