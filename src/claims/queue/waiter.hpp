#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "claims/queue/grant.hpp"
#include "claims/queue/user_queue.hpp"
#include "claims/rules/eviction.hpp"
#include "claims/rules/reachable.hpp"

namespace gpudibs::claims {

/// How `Waiter::obstacles` begins to say that waiting alone can't help.
inline constexpr std::string_view own_release_notice = "only a release of your own can serve it";

/// Where a waiter gets its readings.
struct MachineSource {
  Machine machine;                ///< just read, unless the waiter is given its queue's key
  std::function<Machine()> read;  ///< throws DriverError
  Seconds timeout{};  ///< how long a waiter keeps its place while `read` fails, or the machine can't meet the
                      ///< request
};

/// One request's way through the queue. Only `pause` sleeps, so a sweep can do other work between attempts.
/// After a grant it can be used again.
class Waiter {
 public:
  /// Throws NoDeviceError if the machine can never meet the request. The clock must outlive it.
  /// With the `queue_key` of a waiter for the same request, it reads no machine until it is a head.
  Waiter(ClaimRequest wanted, MachineSource source, std::unique_ptr<Store> store, Clock& clock,
         const std::optional<std::string>& known_key = std::nullopt);

  /// Claims if it is our turn and there is room. If not, and `queueing`, it takes or keeps a place in the
  /// queue. Throws once the driver has failed, or the request has been impossible, for the source's timeout.
  std::optional<Grant> attempt(bool queueing);

  /// Sleeps until another attempt is due, one of `others` is ready, or `limit` has passed. Returns true in
  /// the first case.
  bool pause(Seconds limit, const platform::Files& others = {});

  /// Gives up the place in the queue.
  void leave();

  /// 1 for the next to be served.
  std::size_t place();

  /// A line for each GPU that is in the way, each after a line break.
  std::string obstacles();
  /// The same in one line, with a count for each kind of obstacle where there are many.
  std::string obstacles_in_brief();

  [[nodiscard]] bool is_head() const { return head_ || outage_; }
  [[nodiscard]] const std::string& queue_key() const { return queue_key_; }
  [[nodiscard]] const ClaimRequest& wanted() const { return wanted_; }
  [[nodiscard]] const Request& request() const { return wanted_.request; }
  [[nodiscard]] const Machine& machine() const { return source_.machine; }
  [[nodiscard]] Clock& clock() const { return *clock_; }

 private:
  /// The driver has been failing, or the request impossible, since `since`.
  struct Outage {
    std::string message;
    Seconds since;
  };

  struct Heads {
    Records all;
    Records ahead;  ///< in order
  };

  /// The GPUs that are in the way, or else the one reason that is about none of them.
  Decision look_at_obstacles(const Records& claims, const Heads& heads);
  [[nodiscard]] Record waiting_record() const;
  Heads read_heads(const Records& claims);
  Decision decide(const Records& claims, const Heads& heads, SelectContext& context) const;
  bool folder_is_incomplete();
  std::optional<Grant> compete(bool queueing);
  bool wait_behind_own_request(bool queueing);
  bool reread_machine(bool queueing);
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
  std::optional<std::string> front_;  // the ticket of the earlier request that we would pass
  ReachableGpus reachable_;
  Evictions evictions_;
  std::optional<Outage> outage_;

  std::optional<Seconds> waiting_since_;
  Seconds machine_fresh_until_;
  Seconds poll_period_;
  Seconds next_attempt_{};
  Seconds folder_complete_at_ = Seconds::min();
  // Records whose exit FIFO has fired. They are not watched again: one that stays ready would make us spin.
  std::set<std::string> heard_ending_;
};

}  // namespace gpudibs::claims
