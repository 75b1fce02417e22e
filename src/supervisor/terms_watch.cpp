#include "supervisor/terms_watch.hpp"

#include <algorithm>
#include <utility>

#include "claims/rules/eviction.hpp"
#include "claims/store/folder_store.hpp"
#include "platform/uptime.hpp"
#include "probe/probe.hpp"

namespace gpudibs::supervisor {
namespace {

Seconds sample_period(const claims::Record& claim) {
  Seconds period(60);
  if (claim.idle_limit) period = std::clamp(*claim.idle_limit / 20, Seconds(0.25), Seconds(10));
  if (claims::is_logged(claim))
    period = std::min(period, std::max((platform::uptime() - claim.since) / 20, Seconds(1)));
  return period;
}

}  // namespace

TermsWatch::TermsWatch(claims::RecordFile& claim, Watched watched, std::string subject)
    : claim_(&claim),
      subject_(std::move(subject)),
      idleness_(platform::uptime()),
      poller_(std::move(watched), sample_period(claim.record())) {
  if (claims::is_logged(claim.record())) usage_.emplace(claim.record());
}

void TermsWatch::guard(const ProcessId& root, bool may_act) {
  if (saved_source({.from = poller_.watched().source})) return;
  guard_.emplace(claims::WatchedJob{claim_->record(), root, may_act}, claim_->location(), poller_.watched());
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
  if (guard_ && std::holds_alternative<std::monostate>(news)) news = guard_->check();
  if (std::holds_alternative<Stop>(news) && std::exchange(ending_, true)) news = {};
  return std::holds_alternative<std::monostate>(news) && !claim_->is_withdrawn() ? sample() : news;
}

Seconds TermsWatch::time_to_check() const {
  const Seconds deadline = ending_ ? Seconds::max() : claim_->record().deadline.value_or(Seconds::max());
  return std::min({deadline - platform::uptime(),
                   claim_->is_withdrawn() ? Seconds::max() : poller_.time_to_poll(),
                   guard_ ? guard_->time_to_check() : Seconds::max()});
}

News TermsWatch::check_eviction() {
  try {
    claims::FolderStore store(claim_->location());
    for (const claims::Record& head : claims::read_all(store, claims::RecordKind::head)) {
      if (claims::evicts(head, claim_->record()) || (guard_ && guard_->is_evicted_by(head)))
        return Stop{Ending::gave_way, subject_ + " gave way to " + claims::holder_label(head)};
    }
  } catch (const Error&) {
    return {};  // the claims folder can't be read, so no request can be queued in it
  }
  return {};
}

News TermsWatch::sample() {
  const std::shared_ptr<const Reading> reading = poller_.poll(sample_period(claim_->record()));
  if (!reading) return {};
  const Seconds now = reading->began;
  const Seconds idle = idleness_.update(whole_claim(), reading->machine, now);
  if (usage_) usage_->update(idle.count() > 0);
  claim_->set_idle_since(idle >= claims::long_idle ? std::optional(now - idle) : std::nullopt);
  const std::optional<Seconds> limit = claim_->record().idle_limit;
  if (!limit || idle < *limit) return {};
  usage_.reset();
  guard_.reset();
  claim_->withdraw();
  return Remark{subject_ + " lost its claim, after showing no work for " + format_duration(*limit)};
}

}  // namespace gpudibs::supervisor
