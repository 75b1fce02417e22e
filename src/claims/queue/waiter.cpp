#include "claims/queue/waiter.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "claims/rules/expiry.hpp"
#include "claims/rules/forecast.hpp"
#include "claims/rules/keeping.hpp"
#include "claims/rules/order.hpp"
#include "claims/rules/outage.hpp"
#include "claims/rules/quota.hpp"
#include "claims/rules/rest.hpp"
#include "gpudibs/errors.hpp"
#include "model/machine.hpp"
#include "model/request.hpp"

namespace gpudibs::claims {
namespace {

constexpr Seconds slowest_poll{1};  // polling is the only way to learn that unclaimed work has ended
constexpr Seconds fastest_poll{0.001};
constexpr Seconds look_ahead_period{10};
constexpr Seconds reading_lifetime{0.1};

bool has_gpu_context(const Machine& machine, int pid) {
  return std::ranges::any_of(candidates(machine), [&](const Device* device) {
    return std::ranges::count(device->processes, pid, &Process::pid) > 0;
  });
}

/// The text to append to the queue's key if the requester holds a claim, or else empty. Such a requester gets
/// its own queue: earlier requests may be waiting for that claim, and to wait behind them would be a
/// deadlock.
std::string holder_suffix(const Requester& requester, const Records& claims) {
  for (const Record* claim : rivals_within(requester.parent, claims)) {
    if (waits_with(*claim, requester))
      return text::format(" holder {}", claim->process.value_or(ProcessId()).pid);
  }
  return "";
}

/// Requests share a queue if they have the same user and enclosing job, and could use the same GPUs. A
/// process that already has memory on a GPU gets its own queue, since it fits where others don't.
std::string key_of_queue(const ClaimRequest& wanted, const Machine& machine, Store& store, Seconds now) {
  const Records claims = machine.devices.empty() ? Records() : read_all(store, RecordKind::claim);
  std::string key = text::format("{} {} {}", wanted.requester.user, scope_of(wanted.requester.parent, claims),
                                 text::join(eligible_gpus(wanted, machine, claims, now), " "));
  if (wanted.requester.yields) key += " yields";
  const std::optional<int> self = wanted.context.self;
  if (self && has_gpu_context(machine, *self)) key += text::format(" {}", *self);
  return key + holder_suffix(wanted.requester, claims);
}

std::string labels_of(const std::vector<std::string>& keys, const Machine& machine) {
  std::vector<std::string> labels;
  for (const Device* device : candidates(machine)) {
    if (std::ranges::count(keys, key_of(*device)) > 0) labels.push_back(label(device->index, device->slice));
  }
  return text::join(labels, ", ");
}

}  // namespace

Waiter::Waiter(ClaimRequest wanted, MachineSource source, std::unique_ptr<Store> store, Clock& clock,
               const std::optional<std::string>& known_key)
    : wanted_(std::move(wanted)),
      source_(std::move(source)),
      store_(std::move(store)),
      clock_(&clock),
      queue_key_(known_key ? *known_key : key_of_queue(wanted_, source_.machine, *store_, clock.now())),
      queue_(*store_, queue_key_, describe(wanted_.request), wanted_.first),
      machine_fresh_until_(known_key ? Seconds::min() : clock.now() + reading_lifetime),
      poll_period_(slowest_poll) {
  expect_length(std::nullopt);
}

void Waiter::expect_length(std::optional<Seconds> usual) {
  std::optional<Seconds> limit = wanted_.during;
  if (wanted_.time_limit && !limit) limit = *wanted_.time_limit + wanted_.draft.grace;
  wanted_.draft.length = usual && (!limit || usual < limit) ? usual : limit;
}

std::optional<Seconds> Waiter::time_to_start() {
  const Records heads = read_all(*store_, RecordKind::head);
  // Listing a long queue is costly, and usually nothing is known.
  if (std::ranges::all_of(heads, [](const Record& head) { return head.openings.empty(); }))
    return std::nullopt;
  const Seconds now = clock_->now();
  const Records waiters = all_waiters(*store_, read_all(*store_, RecordKind::claim), now);
  const auto own = std::ranges::find(waiters, queue_.own_id(), &Record::id);
  if (own == waiters.end()) return std::nullopt;
  const std::optional<Seconds> start =
      forecast_starts(waiters, heads, now)[static_cast<std::size_t>(own - waiters.begin())];
  return start ? std::optional(*start - now) : std::nullopt;
}

std::optional<Grant> Waiter::attempt(bool queueing) {
  store_->stop_watching();
  if (!waiting_since_) waiting_since_ = clock_->now();
  wanted_.draft.waited = clock_->now() - *waiting_since_;
  const bool machine_is_fresh = clock_->now() < std::exchange(machine_fresh_until_, Seconds::min());
  next_attempt_ = clock_->now() + poll_period_;
  poll_period_ = std::min(poll_period_ * 2, slowest_poll);
  refresh_records();
  if (wait_behind_own_request(queueing)) {
    if (queueing) look_ahead();
    if (poll_period_ == slowest_poll)
      next_attempt_ = clock_->now() + (heartbeat * (wanted_.draft.detached ? detached_slowness : 1));
    return std::nullopt;
  }
  if (!machine_is_fresh && !reread_machine(queueing)) return std::nullopt;

  std::optional<Grant> grant = compete(queueing);
  if (!grant) return std::nullopt;
  leave();
  return grant;
}

bool Waiter::pause(Seconds limit, const platform::Files& others) {
  const std::vector<std::string> ended = store_->wait(std::min(limit, next_attempt_ - clock_->now()), others);
  heard_ending_.insert(ended.begin(), ended.end());
  if (!ended.empty()) retry_soon();
  if (clock_->now() < next_attempt_) return false;
  if (clock_->now() >= rest_until_) return true;
  refresh_records();
  next_attempt_ = std::min(rest_until_, clock_->now() + slowest_poll);
  return false;
}

void Waiter::leave() {
  outage_.reset();
  head_.reset();
  front_.reset();
  waiting_since_.reset();
  evictions_ = {};
  cycle_ = {};
  next_look_ahead_.reset();
  queue_.leave();
  store_->stop_watching();
  heard_ending_.clear();
}

std::size_t Waiter::place() {
  const auto is_another_queue = [&](const Record& head) {
    return !head.passing && ((head_ && !front_) || head.user != wanted_.requester.user);
  };
  const Records ahead = read_heads(read_all(*store_, RecordKind::claim)).ahead;
  return 1 + queue_.count_ahead() + static_cast<std::size_t>(std::ranges::count_if(ahead, is_another_queue));
}

Decision Waiter::look_at_obstacles(const Records& claims, const Heads& heads) {
  if (const std::optional<std::string> why = why_over_quota(wanted_, machine(), claims, clock_->now()))
    return {.summary = *why};
  SelectContext context = context_for(wanted_, machine(), claims, clock_->now());
  Decision decision = decide(claims, heads, context);
  if (decision) return {.summary = "an earlier request of yours goes first"};
  std::erase_if(decision.passed_over, [](const PassedOver& one) {
    return one.reason == Reason::hidden || one.reason == Reason::excluded;
  });
  decision.summary.clear();
  return decision;
}

std::string Waiter::obstacles_in_brief() {
  if (outage_) return std::string(text::trim(obstacles()));
  const Records claims = live_claims(*store_, machine());
  const Decision decision = look_at_obstacles(claims, read_heads(claims));
  if (!decision.summary.empty()) return decision.summary;
  const std::string wants = "it needs " + describe(request());
  if (decision.passed_over.size() == 1) {
    const PassedOver& only = decision.passed_over.front();
    return text::format("{}; GPU {}: {}, {}", wants, label(only.device.index, only.device.slice),
                        to_string(only.reason), only.detail);
  }
  std::map<Reason, int> counts;
  for (const PassedOver& one : decision.passed_over) ++counts[one.reason];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [reason, count] : counts)
    parts.push_back(
        text::format("{} {}", count, reason == Reason::memory ? "short of memory" : to_string(reason)));
  return text::format("{}; of the GPUs, {}", wants, text::join(parts, ", "));
}

std::string Waiter::obstacles() {
  if (outage_) return "\n  " + outage_->message;
  const Records claims = live_claims(*store_, machine());
  Heads heads = read_heads(claims);
  const Decision decision = look_at_obstacles(claims, heads);
  std::string lines = decision.summary.empty() ? explain(decision) : "\n  " + decision.summary;
  Record own = waiting_record();
  if (const std::optional<Cycle> cycle = find_cycle(own, claims, heads))
    return lines + "\n  " + describe(*cycle, own);
  if (!decision.summary.empty() || !head_ || request().count.least == 1) return lines;
  heads.ahead.push_back(head_->record());
  const Requester anybody;
  const std::vector<std::string> kept =
      kept_gpus(heads.ahead, {&claims, &heads.all, &anybody, clock_->now()}).back();
  return text::format("{}\n  kept for this request: {}, since {}", lines,
                      kept.empty() ? "nothing" : "GPU " + labels_of(kept, machine()),
                      why_kept(head_->record(), !kept.empty()));
}

Record Waiter::waiting_record() const {
  Record record = wanted_.draft;
  record.parent = wanted_.requester.parent;
  record.process = wanted_.requester.process;
  record.usage_log.clear();
  record.passing = front_.has_value();
  record.since = head_ && head_->record().passing == record.passing ? head_->record().since : clock_->now();
  record.count = request().count.least;
  record.wants = describe(request());
  return record;
}

Waiter::Heads Waiter::read_heads(const Records& claims) {
  Record own = waiting_record();
  if (head_) own.id = head_->record().id;
  Heads heads{.all = read_all(*store_, RecordKind::head), .ahead = {}};
  heads.ahead = heads_before(own, heads.all, claims, clock_->now());
  return heads;
}

Decision Waiter::decide(const Records& claims, const Heads& heads, SelectContext& context) const {
  keep_gpus_for(context.by_gpu, heads.ahead, {&claims, &heads.all, &wanted_.requester, clock_->now()});
  return select_within_quota(wanted_, machine(), claims, context);
}

void Waiter::refresh_records() {
  if (head_) head_->refresh();
  queue_.refresh();
}

std::optional<Grant> Waiter::compete(bool queueing) {
  if (const std::optional<int> self = wanted_.context.self; self && has_gpu_context(machine(), *self))
    discount_own_memory(source_.machine, *self, wanted_.requester, read_all(*store_, RecordKind::claim));
  front_ = queue_.id_of_front();
  return try_to_claim(
      *store_, *clock_, wanted_, machine(), [&](const Records& claims, SelectContext& context) {
        const Heads heads = read_heads(claims);
        // Don't overtake the first request in our queue until it has published which GPUs it needs.
        const bool front_is_silent = front_ && std::ranges::count(heads.all, *front_, &Record::ticket) == 0;
        if (front_is_silent) next_attempt_ = std::min(next_attempt_, clock_->now() + (slowest_poll / 10));
        Decision decision = front_is_silent ? Decision() : decide(claims, heads, context);
        if (!decision && queueing) wait_as_head(claims, heads);
        return decision;
      });
}

/// Returns true if an earlier request of this user must be served first. If `queueing`, it waits behind it.
bool Waiter::wait_behind_own_request(bool queueing) {
  std::optional<std::string> ahead = queue_.id_ahead();
  if (!ahead || !queueing) return ahead.has_value();
  head_.reset();
  front_.reset();
  cycle_ = {};
  queue_.join(waiting_record());
  ahead = queue_.id_ahead();
  if (!ahead) return false;
  watch(RecordKind::ticket, *ahead);
  if (queue_.id_ahead() != ahead) retry_soon();  // the waiter ahead left before we began to watch it
  return true;
}

/// Periodic checks while the request waits behind another of its user's. It moves to a queue of its own if
/// another thread of its program has got a claim. If a request ahead reports an outage, such as a failing
/// driver, this one copies the outage, so that both time out together.
void Waiter::look_ahead() {
  const Seconds now = clock_->now();
  const bool detached = wanted_.draft.detached;
  // The outage may have hit only the process that we copied it from, so read the GPUs before giving up.
  if (outage_ && !detached && now - outage_->since >= source_.timeout) reread_machine(true);
  const Seconds period =
      std::min(look_ahead_period, source_.timeout / 3) * (detached ? detached_slowness : 1);
  if (!next_look_ahead_) next_look_ahead_ = now + period;
  if (now < *next_look_ahead_) return;
  next_look_ahead_ = now + period;

  outage_.reset();
  for (const Record& head : read_all(*store_, RecordKind::head)) {
    if (head.outage && !outage_ && queue_.is_ahead(head.ticket)) outage_ = head.outage;
  }
  if (detached) return;
  const std::string suffix = holder_suffix(wanted_.requester, read_all(*store_, RecordKind::claim));
  if (text::contains(queue_key_, suffix)) return;
  queue_key_ += suffix;
  queue_ = UserQueue(*store_, queue_key_, describe(request()), wanted_.first);
  retry_soon();
}

/// Reads the machine again. While the driver fails, the site file is broken or a needed GPU is lost, it
/// returns false and the waiter keeps its place, so that one stall does not end a wait of hours.
bool Waiter::reread_machine(bool queueing) {
  const auto begin_rest = [this, start = clock_->now()] {
    const Seconds took = clock_->now() - start;
    rest_until_ = clock_->now() + rest_after(took, std::exchange(last_reading_took_, took));
  };
  try {
    source_.machine = source_.read();
    const Records claims =
        wanted_.requester.parent.empty() ? Records() : read_all(*store_, RecordKind::claim);
    eligible_gpus(wanted_, machine(), claims, clock_->now());
  } catch (const Error& error) {
    begin_rest();
    if (!waits_out(error, queueing)) throw;
    return false;
  }
  begin_rest();
  outage_.reset();
  cycle_.update(machine(), clock_->now());
  return true;
}

/// Notes that `error` keeps the request from competing for GPUs, and since when. Returns true if the request
/// is to go on waiting, and false if it is to fail with `error`.
bool Waiter::waits_out(const Error& error, bool queueing) {
  if (error.kind() != ErrorKind::no_device && !queueing) return false;
  const std::optional<std::string> repair =
      queueing ? awaited_repair(error, wanted_, machine()) : std::nullopt;
  const Seconds since = outage_ ? outage_->since : clock_->now();
  outage_ = {repair.value_or(error.what()), since};
  cycle_ = {};
  if (!repair || !wanted_.draft.detached) {
    if (clock_->now() - since >= source_.timeout) return false;
    rest_until_ = std::min(rest_until_, since + source_.timeout);
  }
  if (!queueing) return true;
  Record record = waiting_record();
  record.ticket = queue_.join(record);
  // A repair can take days, so after a short fault nothing more is kept idle for this request.
  if (head_ && clock_->now() - since < source_.timeout) record.gpus = head_->record().gpus;
  record.outage = outage_;
  publish_head(record);
  return true;
}

/// Notes in `head`, this waiter's request, which claims it holds and awaits. Returns the deadlock that the
/// request is part of, if any.
std::optional<Cycle> Waiter::find_cycle(Record& head, const Records& claims, const Heads& heads) const {
  if (head_) head.id = head_->record().id;
  Records others = heads.all;
  std::erase_if(others, [&](const Record& other) { return other.id == head.id; });
  link_to_claims(head, wanted_, machine(), claims, others, clock_->now());
  return cycle_of(head, others, claims);
}

/// Looks for a deadlock with `find_cycle`. Throws WaitTimeout if this is the newest request in one, and the
/// claimed GPUs have long shown no work.
void Waiter::watch_cycle(Record& head, const Records& claims, const Heads& heads) {
  const std::optional<Cycle> cycle = find_cycle(head, claims, heads);
  cycle_.follow(cycle, clock_->now());
  if (!cycle || !cycle_.is_deadlocked() || cycle->waiters.back().id != head.id) return;
  throw WaitTimeout(
      text::format("gave up waiting for {}, since {}. The claimed GPUs have shown no work for {}", head.wants,
                   describe(*cycle, head), format_duration(cycle_patience)),
      "Ask for all the GPUs that a program needs in one claim");
}

/// Publishes `record` as this waiter's competing request, unless the one already published says the same.
void Waiter::publish_head(const Record& record) {
  const auto news = [](const Record& head) {
    return std::tie(head.gpus, head.evicts, head.passing, head.holds, head.awaits, head.outage,
                    head.openings);
  };
  if (!head_ || news(head_->record()) != news(record)) head_ = store_->publish(RecordKind::head, record, "");
}

void Waiter::wait_as_head(const Records& claims, const Heads& heads) {
  const Seconds now = clock_->now();
  Record record = waiting_record();
  record.ticket = queue_.join(record);

  const Records recent = evictions_.with_departed(claims, now);
  Records staying = recent;
  std::erase_if(staying, [&](const Record& claim) {
    const bool long_hold = claim.kind == ClaimKind::hold && !ends_soon(claim, youth_for(record, now), now);
    return claim.yields && !record.yields ? !evictions_.has_refused(claim) : !long_hold;
  });
  if (!why_over_quota(wanted_, machine(), claims, now)) {
    record.gpus = reachable_.update(wanted_, machine(), recent, staying, now);
    const QueueView view{&claims, &heads.all, &wanted_.requester, now};
    const auto keep_for_others = [&](SelectContext& context) {
      keep_gpus_for(context.by_gpu, heads.ahead, view);
    };
    record.evicts = evictions_.choose(wanted_, machine(), recent, keep_for_others, now);
    record.openings = find_openings(record, wanted_, machine(), claims, now);
  }

  watch_cycle(record, claims, heads);
  publish_head(record);
  watch_for_changes(claims, heads);
}

void Waiter::watch_for_changes(const Records& claims, const Heads& heads) {
  std::erase_if(heard_ending_, [&](const std::string& id) {
    return !find_record(claims, id) && !find_record(heads.ahead, id);
  });
  for (const Record& head : heads.ahead) watch(RecordKind::head, head.id);
  for (const Record& claim : claims) watch(RecordKind::claim, claim.id);
  // A claim or a waiting request that ended before we began to watch it would wake nobody, so list them
  // again.
  const Records latest = read_all(*store_, RecordKind::claim);
  if (!std::ranges::equal(latest, claims, {}, &Record::id, &Record::id) ||
      !std::ranges::equal(read_heads(latest).ahead, heads.ahead, {}, &Record::id, &Record::id))
    retry_soon();
}

void Waiter::watch(RecordKind kind, const std::string& id) {
  if (!heard_ending_.contains(id)) store_->watch(kind, id);
}

/// Tries again now, and then at growing intervals: a claim's end can be announced before its memory is free.
void Waiter::retry_soon() {
  poll_period_ = fastest_poll;
  next_attempt_ = rest_until_ = clock_->now();
}

}  // namespace gpudibs::claims
