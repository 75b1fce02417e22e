#include "supervisor/terms_watch.hpp"

#include <algorithm>

#include "claims/rules/eviction.hpp"
#include "claims/store/folder_store.hpp"
#include "platform/uptime.hpp"
#include "probe/probe.hpp"

namespace gpudibs::supervisor {

TermsWatch::TermsWatch(claims::RecordFile& claim, std::optional<std::string> source, std::string subject)
    : claim_(&claim),
      options_{.from = std::move(source)},
      subject_(std::move(subject)),
      idleness_(platform::uptime()) {
  // A nested claim is not logged, since the enclosing job's claim covers its time.
  if (!claim.record().usage_log.empty() && claim.record().parent.empty()) usage_.emplace(claim.record());
  next_sample_ = platform::uptime() + sample_period();
}

News TermsWatch::check() {
  const claims::Record& record = claim_->record();
  const Seconds deadline = record.deadline.value_or(Seconds::max());
  News news;
  if (!ending_ && platform::uptime() >= deadline) {
    news = Stop{Ending::time_limit,
                subject_ + " reached its time limit of " + format_duration(deadline - record.since)};
  } else if (!ending_ && record.yields && !claim_->is_withdrawn()) {
    news = check_eviction();
  }
  if (std::holds_alternative<Stop>(news)) {
    ending_ = true;
    return news;
  }
  return !claim_->is_withdrawn() && platform::uptime() >= next_sample_ ? sample() : News();
}

Seconds TermsWatch::time_to_check() const {
  const Seconds deadline = ending_ ? Seconds::max() : claim_->record().deadline.value_or(Seconds::max());
  return std::min(deadline, claim_->is_withdrawn() ? Seconds::max() : next_sample_) - platform::uptime();
}

Seconds TermsWatch::sample_period() const {
  const claims::Record& record = claim_->record();
  Seconds period(60);
  if (record.idle_limit) period = std::clamp(*record.idle_limit / 20, Seconds(0.25), Seconds(10));
  if (usage_) period = std::min(period, std::max((platform::uptime() - record.since) / 20, Seconds(1)));
  return period;
}

News TermsWatch::check_eviction() {
  try {
    claims::FolderStore store(claim_->location());
    for (const claims::Record& head : claims::read_all(store, claims::RecordKind::head)) {
      if (claims::evicts(head, claim_->record()))
        return Stop{Ending::gave_way, subject_ + " gave way to " + claims::holder_label(head)};
    }
  } catch (const Error&) {
    return {};  // nobody can wait in a folder that can't be read
  }
  return {};
}

News TermsWatch::sample() {
  Machine machine;
  try {
    machine = probe_without_site({.utilization = true, .processes = true}, options_).machine;
  } catch (const Error&) {
    machine = {};  // with no readings, no GPU counts as idle
  }
  const Seconds now = platform::uptime();
  next_sample_ = now + sample_period();
  const Seconds idle = idleness_.update(claim_->record(), machine, now);
  if (usage_) usage_->update(idle.count() > 0);
  claim_->set_idle_since(idle >= claims::long_idle ? std::optional(now - idle) : std::nullopt);
  const std::optional<Seconds> limit = claim_->record().idle_limit;
  if (!limit || idle < *limit) return {};
  usage_.reset();
  claim_->withdraw();
  return Remark{subject_ + " lost its claim, after showing no work for " + format_duration(*limit)};
}

}  // namespace gpudibs::supervisor
