#pragma once

#include "claims/rules/claim_request.hpp"
#include "sweep/bad_gpus.hpp"
#include "sweep/state.hpp"

namespace gpudibs::sweeps {

/// Adapts a local sweep's request to what its jobs have shown: their use of memory, and which GPUs are bad.
class RequestAdapter {
 public:
  /// How the request for one job differs from the sweep's own request.
  struct Changes {
    std::optional<Bytes> memory;
    BadGpus::Gpus only;
    BadGpus::Gpus exclude;
    BadGpus::Gpus rank_last;
    std::optional<int> count;

    [[nodiscard]] claims::ClaimRequest apply_to(claims::ClaimRequest wanted) const;
    bool operator==(const Changes&) const = default;
  };

  /// `whole` is the memory of the largest usable GPU.
  RequestAdapter(SweepState& sweep, Bytes whole) : sweep_(sweep), whole_(whole) {}

  [[nodiscard]] Changes changes_for(std::size_t index) const;
  void note_start(std::size_t index, const Changes& changes);

  /// Notes a running job's peak GPU memory, from which later requests are sized. Small growth is ignored,
  /// since changing the request costs the sweep its place in the queue.
  void note_memory(Bytes used) {
    if (used > running_peak_ + (running_peak_ / 10)) running_peak_ = used;
  }

  /// Notes that a job has run on `gpus` for `BadGpus::start_up`, which shows that they work.
  void note_past_start(std::size_t index, const std::string& gpus);

  /// Learns from an attempt that has ended. Returns the `excuse` for `SweepState::note_end`, which is empty
  /// unless the job failed for being given too little memory.
  std::string_view review(std::size_t index, const JournalEntry& end);

  /// Gives up trying job `index` on the GPUs that were known to work, since they can no longer be had.
  void call_off_trial(std::size_t index) {
    bad_gpus_.call_off_trial();
    sweep_.undo_run_again(index);
  }

  /// Tells the sweep which jobs must run again. Call it once the sweep has noted the ends that were reviewed.
  void requeue();

 private:
  /// The memory that a job claims under `--mem auto`. Nothing means a whole GPU.
  [[nodiscard]] std::optional<Bytes> memory_for(std::size_t index) const;
  void accept(const BadGpus::Verdict& verdict);

  SweepState& sweep_;
  Bytes whole_;
  std::map<std::size_t, Bytes> given_;  // by job: the memory of its last attempt, unless it had a whole GPU
  std::map<std::size_t, Bytes> least_;  // by job: the least memory to give it, after it has run out
  // A growing sweep's caller has been told of a job's failure before its GPU can come under suspicion.
  BadGpus bad_gpus_{sweep_.sweep().caller == nullptr};
  Bytes running_peak_ = 0;
  bool told_of_no_figure_ = false;
  std::vector<std::size_t> to_requeue_;
};

}  // namespace gpudibs::sweeps
