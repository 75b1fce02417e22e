#pragma once

#include <optional>
#include <string>

#include "claims/rules/idleness.hpp"
#include "claims/store/record_file.hpp"
#include "claims/usage/writer.hpp"
#include "gpudibs/probe.hpp"

namespace gpudibs::jobs {

/// Why a claim ends early.
struct EarlyEnd {
  enum class Cause : std::uint8_t { evicted, time_limit, idle };

  Cause cause;
  std::string words;  ///< such as `gave way to alice (train.py)`
};

/// Holds a claim to its Terms, and accounts for its use, for whoever keeps it alive.
class TermsWatch {
 public:
  /// `source` is the saved machine, if it is not the live one. The claim must outlive this.
  TermsWatch(claims::RecordFile& claim, std::optional<std::string> source);

  /// Call it after each `keep_alive`. An idle claim is withdrawn here, though its time limit still holds. The
  /// other two causes are for the caller to act on, and only the first of them is given.
  std::optional<EarlyEnd> check();

  /// The longest that the caller may sleep.
  [[nodiscard]] Seconds time_to_check() const;

 private:
  std::optional<EarlyEnd> check_eviction();
  std::optional<EarlyEnd> sample();
  [[nodiscard]] Seconds sample_period() const;

  claims::RecordFile* claim_;
  Options options_;
  claims::Idleness idleness_;
  std::optional<claims::UsageWriter> usage_;
  Seconds next_sample_{};
  bool ending_ = false;
};

}  // namespace gpudibs::jobs
