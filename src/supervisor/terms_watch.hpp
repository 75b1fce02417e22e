#pragma once

#include <optional>
#include <string>

#include "claims/rules/idleness.hpp"
#include "claims/store/record_file.hpp"
#include "claims/usage/writer.hpp"
#include "supervisor/guard.hpp"
#include "supervisor/launcher.hpp"
#include "supervisor/poller.hpp"

namespace gpudibs::supervisor {

/// Enforces a claim's time limit and idle limit, and its promise, if any, to give way to waiting requests.
/// Also logs the claim's usage, and checks who is using its GPUs.
class TermsWatch {
 public:
  /// `claim` must outlive this. `subject` is what messages call the job.
  TermsWatch(claims::RecordFile& claim, Watched watched, std::string subject = "it");

  /// Begins to watch which GPUs the descendants of `root` use, and who else is on the claim's GPUs. With
  /// `may_act`, a job on a GPU outside its claim gets that GPU claimed too, or is stopped; otherwise its
  /// owner is only told. Does nothing if the machine is read from a saved file.
  void guard(const ProcessId& root, bool may_act);

  /// Call this after each `keep_alive` of the claim. It returns a Stop, once, if the job reaches its time
  /// limit, must give way to a waiting request, or uses a GPU that it may not have. If the claim has been
  /// idle too long, it withdraws the claim and returns a Remark; the time limit still applies after that.
  News check();

  /// The job's claim, plus any GPUs that were claimed later because the job was found using them.
  [[nodiscard]] const claims::Record& whole_claim() const {
    return guard_ ? guard_->claim() : claim_->record();
  }

  /// The longest that the caller may sleep before the next `check`.
  [[nodiscard]] Seconds time_to_check() const;

 private:
  News check_eviction();
  News sample();

  claims::RecordFile* claim_;
  std::string subject_;
  claims::Idleness idleness_;
  std::optional<claims::UsageWriter> usage_;
  Poller poller_;
  std::optional<Guard> guard_;
  bool ending_ = false;
};

}  // namespace gpudibs::supervisor
