#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "claims/queue/grant.hpp"
#include "claims/queue/user_queue.hpp"
#include "claims/rules/cycle.hpp"
#include "claims/rules/eviction.hpp"
#include "claims/rules/reachable.hpp"

namespace gpudibs::claims {

/// How a waiter reads the state of the GPUs.
struct MachineSource {
  Machine machine;                ///< a fresh reading; may be empty if `Waiter` is given a `known_key`
  std::function<Machine()> read;  ///< takes a new reading, or throws DriverError
  Seconds timeout{};  ///< how long to keep waiting while `read` fails or the request is impossible
};

/// Takes one request through the queue until it is granted, and can then be used again. Only `pause` sleeps,
/// so a sweep can do other work between attempts.
class Waiter {
 public:
  /// Throws NoDeviceError if the machine can never meet the request. `clock` must outlive the waiter.
  /// `known_key`, if given, is the `queue_key()` of a Waiter for an equal request. With it, the GPUs need not
  /// be read until this request's turn comes.
  Waiter(ClaimRequest wanted, MachineSource source, std::unique_ptr<Store> store, Clock& clock,
         const std::optional<std::string>& known_key = std::nullopt);

  /// Claims GPUs if it is this request's turn and they have room. Otherwise, if `queueing`, it takes or keeps
  /// a place in the queue. Throws in three cases: the driver fails for too long (but a background job waits
  /// on), the request stays impossible, or it is the newest request in a deadlock.
  std::optional<Grant> attempt(bool queueing);

  /// Sleeps until it is time to call `attempt` (and returns true), a file in `others` is ready, or `limit`
  /// passes. It may also return false early, after keeping the request's place in the queue from expiring.
  bool pause(Seconds limit, const platform::Files& others = {});

  void leave();

  /// The request's position among all waiters, where 1 is the next to be served.
  std::size_t place();

  /// How long the request should have to wait at most, if the claims and requests in its way have known ends.
  std::optional<Seconds> time_to_start();

  /// Tells other waiters that claims like this one have lasted `usual` at most, unless it has a shorter
  /// limit.
  void expect_length(std::optional<Seconds> usual);

  /// Why the request still waits: a line for each GPU that it can't have, each after a line break.
  std::string obstacles();
  /// Why the request still waits, in one line. With several GPUs, it counts them by reason.
  std::string obstacles_in_brief();

  [[nodiscard]] const std::optional<Outage>& outage() const { return outage_; }
  [[nodiscard]] bool is_in_cycle() const { return cycle_.is_in_cycle(); }
  [[nodiscard]] Seconds waited() const { return clock_->now() - waiting_since_.value_or(clock_->now()); }
  [[nodiscard]] bool is_head() const { return head_ || outage_; }
  [[nodiscard]] const std::string& queue_key() const { return queue_key_; }
  [[nodiscard]] const ClaimRequest& wanted() const { return wanted_; }
  [[nodiscard]] const Request& request() const { return wanted_.request; }
  [[nodiscard]] const Machine& machine() const { return source_.machine; }
  [[nodiscard]] Clock& clock() const { return *clock_; }

 private:
  struct Heads {
    Records all;
    Records ahead;  ///< the waiters that are served before this one, first to last
  };

  /// Why the request waits: a reason for each GPU in `passed_over`, or else one general reason in `summary`.
  Decision look_at_obstacles(const Records& claims, const Heads& heads);
  [[nodiscard]] Record waiting_record() const;
  Heads read_heads(const Records& claims);
  Decision decide(const Records& claims, const Heads& heads, SelectContext& context) const;
  void refresh_records();
  std::optional<Grant> compete(bool queueing);
  bool wait_behind_own_request(bool queueing);
  void look_ahead();
  bool reread_machine(bool queueing);
  bool waits_out(const Error& error, bool queueing);
  std::optional<Cycle> find_cycle(Record& head, const Records& claims, const Heads& heads) const;
  void watch_cycle(Record& head, const Records& claims, const Heads& heads);
  void publish_head(const Record& record);
  void wait_as_head(const Records& claims, const Heads& heads);
  void watch_for_changes(const Records& claims, const Heads& heads);
  void watch(RecordKind kind, const std::string& id);
  void retry_soon();

  ClaimRequest wanted_;
  MachineSource source_;
  std::unique_ptr<Store> store_;
  Clock* clock_;
  std::string queue_key_;
  UserQueue queue_;
  std::unique_ptr<PublishedRecord> head_;
  std::optional<std::string> front_;  // the id of the queue's first entry, unless that is our own
  ReachableGpus reachable_;
  Evictions evictions_;
  std::optional<Outage> outage_;
  CycleWatch cycle_;

  std::optional<Seconds> waiting_since_;
  Seconds machine_fresh_until_;
  Seconds poll_period_;
  Seconds next_attempt_{};
  Seconds last_reading_took_{};
  // Spares a slow driver: until then, an attempt is made only if a watched claim or request ends.
  Seconds rest_until_{};
  std::optional<Seconds> next_look_ahead_;
  // The ids of claims and requests whose FIFOs have signalled their end. They are not watched again, since
  // those FIFOs would wake us at once.
  std::set<std::string> heard_ending_;
};

}  // namespace gpudibs::claims
