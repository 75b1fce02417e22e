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

/// Enforces a claim's time limit, yielding and idle limit, logs its usage, and guards its GPUs.
class TermsWatch {
 public:
  /// `claim` must outlive this. `subject` names the job in the news.
  TermsWatch(claims::RecordFile& claim, Watched watched, std::string subject = "it");

  /// Begins to watch where the descendants of `root` run, and who else is on the claim's GPUs. Unless
  /// `may_act`, that leads only to notices. It does nothing for a saved machine.
  void guard(const ProcessId& root, bool may_act);

  /// Call this after each `keep_alive`. It returns a Stop once: for the time limit, an eviction or an escape.
  /// It withdraws an idle claim and returns a Remark; the time limit still applies after that.
  News check();

  /// The claim, with any GPUs that it has taken in.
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
