#include "claims/queue/waiter.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "claims/rules/expiry.hpp"
#include "claims/rules/order.hpp"
#include "gpudibs/errors.hpp"
#include "model/request.hpp"

namespace gpudibs::claims {
namespace {

constexpr Seconds slowest_poll{1};  // nothing announces the end of unclaimed work
constexpr Seconds fastest_poll{0.001};
constexpr Seconds reading_lifetime{0.1};

/// Requests share a queue if they are of one user, within one job, and could use the same GPUs.
std::string queue_key(const ClaimRequest& wanted, const Machine& machine, Store& store, Time now) {
  const bool nested = !wanted.requester.parent.empty() && !machine.devices.empty();
  const Records claims = nested ? read_all(store, RecordKind::claim) : Records();
  return text::format("{} {} {}", wanted.requester.user, scope_of(wanted.requester.parent, claims),
                      text::join(eligible_gpus(wanted, machine, claims, now), " "));
}

}  // namespace

Waiter::Waiter(ClaimRequest wanted, MachineSource source, std::unique_ptr<Store> store, Clock& clock)
    : wanted_(std::move(wanted)),
      source_(std::move(source)),
      store_(std::move(store)),
      clock_(&clock),
      queue_(*store_, queue_key(wanted_, source_.machine, *store_, clock.now())),
      machine_fresh_until_(clock.elapsed() + reading_lifetime),
      poll_period_(slowest_poll) {}

std::optional<Grant> Waiter::attempt(bool queueing) {
  store_->stop_watching();
  const bool machine_is_fresh = clock_->elapsed() < std::exchange(machine_fresh_until_, Seconds::min());
  next_attempt_ = clock_->elapsed() + poll_period_;
  poll_period_ = std::min(poll_period_ * 2, slowest_poll);
  if (wait_behind_own_request(queueing)) {
    outage_.reset();
    if (poll_period_ == slowest_poll) next_attempt_ = clock_->elapsed() + heartbeat;
    return std::nullopt;
  }
  if (!machine_is_fresh && !reread_machine(queueing)) return std::nullopt;

  std::optional<Grant> grant =
      try_to_claim(*store_, *clock_, wanted_, machine(), [&](const Records& claims, SelectContext& context) {
        const Records ahead = heads_ahead(claims);
        Decision decision = decide(claims, ahead, context);
        if (!decision && queueing) wait_as_head(claims, ahead, context);
        return decision;
      });
  if (grant) leave();
  return grant;
}

bool Waiter::pause(Seconds limit, const platform::Files& others) {
  const std::vector<std::string> ended =
      store_->wait(std::min(limit, next_attempt_ - clock_->elapsed()), others);
  heard_ending_.insert(ended.begin(), ended.end());
  if (!ended.empty()) retry_soon();
  return clock_->elapsed() >= next_attempt_;
}

void Waiter::leave() {
  outage_.reset();
  head_.reset();
  queue_.leave();
  store_->stop_watching();
  heard_ending_.clear();
}

std::size_t Waiter::place() {
  const auto is_another_queue = [&](const Record& head) {
    return head_ || head.user != wanted_.requester.user;
  };
  const Records heads = heads_ahead(read_all(*store_, RecordKind::claim));
  return 1 + queue_.count_ahead() + static_cast<std::size_t>(std::ranges::count_if(heads, is_another_queue));
}

std::string Waiter::obstacles() {
  if (outage_) return "\n  " + outage_->message;
  const Records claims = live_claims(*store_, machine());
  SelectContext context = context_for(wanted_, machine(), claims, clock_->now());
  Decision decision = decide(claims, heads_ahead(claims), context);
  if (decision) return "\n  an earlier request of yours goes first";
  std::erase_if(decision.passed_over, [](const PassedOver& one) {
    return one.reason == Reason::hidden || one.reason == Reason::excluded;
  });
  decision.summary.clear();
  return explain(decision);
}

Record Waiter::waiting_record() const {
  Record record = wanted_.draft;
  record.parent = wanted_.requester.parent;
  record.process = wanted_.requester.process;
  record.since = head_ ? head_->record().since : clock_->now();
  record.count = request().count.least;
  record.wants = describe(request());
  return record;
}

Records Waiter::heads_ahead(const Records& claims) {
  return heads_before(head_ ? head_->record() : waiting_record(), read_all(*store_, RecordKind::head), claims,
                      clock_->now());
}

Decision Waiter::decide(const Records& claims, const Records& ahead, SelectContext& context) const {
  keep_gpus_for(context.by_gpu, ahead, claims);
  return select(machine(), request(), context);
}

/// Returns false if no earlier request is in our queue.
bool Waiter::wait_behind_own_request(bool queueing) {
  std::optional<std::string> ahead = queue_.id_ahead();
  if (!ahead || !queueing) return ahead.has_value();
  head_.reset();
  queue_.join_or_refresh(waiting_record());
  ahead = queue_.id_ahead();
  if (!ahead) return false;
  watch(RecordKind::ticket, *ahead);
  if (queue_.id_ahead() != ahead) retry_soon();  // it left before we watched it
  return true;
}

/// One stall must not end a wait of hours, so while the driver fails we keep our place, and return false.
bool Waiter::reread_machine(bool queueing) {
  try {
    source_.machine = source_.read();
  } catch (const DriverError& error) {
    outage_ = {error.what(), outage_ ? outage_->since : clock_->elapsed()};
    if (!queueing || clock_->elapsed() - outage_->since >= source_.timeout) throw;
    queue_.join_or_refresh(waiting_record());
    if (head_) head_->refresh();
    return false;
  }
  outage_.reset();
  return true;
}

void Waiter::wait_as_head(const Records& claims, const Records& ahead, const SelectContext& context) {
  Record record = waiting_record();
  queue_.join_or_refresh(record);
  record.gpus = reachable_.update(wanted_, machine(), claims, context, clock_->now(), clock_->elapsed());
  if (head_ && head_->record().gpus == record.gpus) {
    head_->refresh();
  } else {
    head_ = store_->publish(RecordKind::head, record, "");
  }

  std::erase_if(heard_ending_,
                [&](const std::string& id) { return !find_record(claims, id) && !find_record(ahead, id); });
  for (const Record& head : ahead) watch(RecordKind::head, head.id);
  for (const Record& claim : claims) watch(RecordKind::claim, claim.id);
  // Some may have ended before we watched them.
  const Records latest = read_all(*store_, RecordKind::claim);
  if (!std::ranges::equal(latest, claims, {}, &Record::id, &Record::id) || heads_ahead(latest) != ahead)
    retry_soon();
}

void Waiter::watch(RecordKind kind, const std::string& id) {
  if (!heard_ending_.contains(id)) store_->watch(kind, id);
}

/// An exit FIFO can fire before the record's lock and the job's memory are freed. So we try again at once,
/// and then back off.
void Waiter::retry_soon() {
  poll_period_ = fastest_poll;
  next_attempt_ = clock_->elapsed();
}

}  // namespace gpudibs::claims
