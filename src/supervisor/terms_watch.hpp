#pragma once

#include <optional>
#include <string>

#include "claims/rules/idleness.hpp"
#include "claims/store/record_file.hpp"
#include "claims/usage/writer.hpp"
#include "gpudibs/probe.hpp"
#include "supervisor/launcher.hpp"

namespace gpudibs::supervisor {

/// Enforces a claim's time limit, yielding and idle limit, and logs its usage.
class TermsWatch {
 public:
  /// `claim` must outlive this. `source` is the saved machine, if any. `subject` names the job in the news.
  TermsWatch(claims::RecordFile& claim, std::optional<std::string> source, std::string subject = "it");

  /// Call this after each `keep_alive`. It returns a Stop once, for the time limit or an eviction. It
  /// withdraws an idle claim and returns a Remark; the time limit still applies after that.
  News check();

  /// The longest that the caller may sleep before the next `check`.
  [[nodiscard]] Seconds time_to_check() const;

 private:
  News check_eviction();
  News sample();
  [[nodiscard]] Seconds sample_period() const;

  claims::RecordFile* claim_;
  Options options_;
  std::string subject_;
  claims::Idleness idleness_;
  std::optional<claims::UsageWriter> usage_;
  Seconds next_sample_{};
  bool ending_ = false;
};

}  // namespace gpudibs::supervisor
