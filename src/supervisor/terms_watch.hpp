#pragma once

#include <optional>
#include <string>

#include "claims/rules/idleness.hpp"
#include "claims/store/record_file.hpp"
#include "claims/usage/writer.hpp"
#include "gpudibs/probe.hpp"
#include "supervisor/launcher.hpp"

namespace gpudibs::supervisor {

/// Holds a claim to its Terms, and accounts for its use, for whoever keeps it alive.
class TermsWatch {
 public:
  /// `source` is the saved machine, if it is not the live one. The claim must outlive this.
  TermsWatch(claims::RecordFile& claim, std::optional<std::string> source, std::string subject = "it");

  /// Call it after each `keep_alive`. It gives a Stop once, for the time limit or an eviction. An idle claim
  /// is withdrawn here, with a Remark, though its time limit still holds.
  News check();

  /// The longest that the caller may sleep.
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
