#pragma once

#include <optional>
#include <string>
#include <vector>

#include "claims/rules/claim_request.hpp"
#include "claims/rules/idleness.hpp"

// Detects deadlocks: programs that each hold a claim, and wait for a GPU that another of them holds. Only a
// waiting process can tell what blocks its request, so each publishes which claims it `holds` and `awaits`,
// and each follows those links in search of a cycle.
namespace gpudibs::claims {

/// How long the claimed GPUs of deadlocked programs must show no work before the newest of their requests
/// fails. Until then the deadlock may resolve, since another thread of a waiting program can release a claim.
inline constexpr Seconds cycle_patience = std::chrono::minutes(10);

/// A deadlock: one or more waiting requests, blocked by claims that the waiting programs themselves hold.
struct Cycle {
  Records waiters;  ///< the waiting requests, oldest first
  Records claims;   ///< the claims that block the requests
};

/// Notes in `head`, the record of the waiting request `wanted`, which claims its program `holds`, and which
/// claims of waiting programs it `awaits`. `others` are the other competing requests, of all queues.
void link_to_claims(Record& head, const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                    const Records& others, Seconds now);

/// The deadlock that the waiting request `head` is part of. A request that is blocked by a deadlock, but
/// blocks none of its members, is not part of it.
std::optional<Cycle> cycle_of(const Record& head, const Records& others, const Records& claims);

/// Says who holds what in a deadlock, in a message for the user whose waiting request is `head`.
std::string describe(const Cycle& cycle, const Record& head);

/// Tracks how long the GPUs that are claimed in a deadlock have shown no work.
class CycleWatch {
 public:
  /// Restarts the idle time if `cycle` has other claims than the previous cycle, since a change of claims is
  /// progress. The time runs on if `cycle` is absent, as happens when one of the deadlocked processes is slow
  /// to renew its request.
  void follow(const std::optional<Cycle>& cycle, Seconds now);

  /// Updates the idle time from a new reading of the GPUs.
  void update(const Machine& machine, Seconds now);

  [[nodiscard]] bool is_in_cycle() const { return is_in_cycle_; }
  [[nodiscard]] bool is_deadlocked() const { return idle_for_ >= cycle_patience; }

 private:
  bool is_in_cycle_ = false;
  std::vector<std::string> ids_;  // the ids of the claims in the latest cycle seen
  Record all_gpus_;               // a made-up claim on all the GPUs of the cycle, for `idleness_` to watch
  Idleness idleness_{Seconds()};
  Seconds idle_for_{};
};

}  // namespace gpudibs::claims
