#include "jobs/terms_watch.hpp"

#include <algorithm>

#include "claims/rules/eviction.hpp"
#include "claims/store/folder_store.hpp"
#include "platform/uptime.hpp"
#include "probe/probe.hpp"

namespace gpudibs::jobs {

TermsWatch::TermsWatch(claims::RecordFile& claim, std::optional<std::string> source)
    : claim_(&claim), options_{.from = std::move(source)}, idleness_(platform::uptime()) {}

std::optional<EarlyEnd> TermsWatch::check() {
  if (ending_) return std::nullopt;
  const claims::Record& record = claim_->record();
  std::optional<EarlyEnd> end;
  if (record.deadline && platform::uptime() >= *record.deadline) {
    end = {EarlyEnd::Cause::time_limit,
           "reached its time limit of " + format_duration(*record.deadline - record.since)};
  } else if (record.yields && !claim_->is_withdrawn()) {
    end = check_eviction();
  }
  ending_ = end.has_value();
  return !end && record.idle_limit && !claim_->is_withdrawn() ? check_idleness(*record.idle_limit) : end;
}

Seconds TermsWatch::time_to_check() const {
  const claims::Record& record = claim_->record();
  if (ending_) return Seconds::max();
  const Seconds sample = record.idle_limit && !claim_->is_withdrawn() ? next_sample_ : Seconds::max();
  return std::min(record.deadline.value_or(Seconds::max()), sample) - platform::uptime();
}

std::optional<EarlyEnd> TermsWatch::check_eviction() {
  try {
    claims::FolderStore store(claim_->location());
    for (const claims::Record& head : claims::read_all(store, claims::RecordKind::head)) {
      if (claims::evicts(head, claim_->record()))
        return EarlyEnd{EarlyEnd::Cause::evicted, "gave way to " + claims::holder_label(head)};
    }
  } catch (const Error&) {
    return std::nullopt;  // nobody can wait in a folder that can't be read
  }
  return std::nullopt;
}

std::optional<EarlyEnd> TermsWatch::check_idleness(Seconds limit) {
  if (platform::uptime() < next_sample_) return std::nullopt;
  Machine machine;
  try {
    machine = read_machine({.utilization = true, .processes = true}, options_);
  } catch (const Error&) {
    machine = {};  // which shows no GPU to be idle
  }
  const Seconds now = platform::uptime();
  next_sample_ = now + std::clamp(limit / 20, Seconds(0.25), Seconds(10));
  if (idleness_.update(claim_->record(), machine, now) < limit) return std::nullopt;
  claim_->withdraw();
  return EarlyEnd{EarlyEnd::Cause::idle,
                  "lost its claim, after showing no work for " + format_duration(limit)};
}

}  // namespace gpudibs::jobs
