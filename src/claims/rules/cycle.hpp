#pragma once

#include <optional>
#include <string>
#include <vector>

#include "claims/rules/claim_request.hpp"
#include "claims/rules/idleness.hpp"

// Programs that each hold a claim, and wait for a GPU that another of them holds. Only a waiter can judge its
// own request, so each says in its head which claims it `holds` and `awaits`, and all follow those links.
namespace gpudibs::claims {

/// How long a cycle's GPUs must show no work before its youngest request fails. Until then the cycle may
/// resolve, since another thread of a waiting program can release a claim.
inline constexpr Seconds cycle_patience = std::chrono::minutes(10);

/// Requests that can be served only if one of their own programs releases a claim. There may be just one.
struct Cycle {
  Records waiters;  ///< the requests' heads, oldest first
  Records claims;   ///< the claims that they wait for
};

/// Sets `holds` and `awaits` in the request's own `head`, given the `others` of all queues.
void link_to_claims(Record& head, const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                    const Records& others, Seconds now);

/// The cycle that `head` is part of. A waiter that only waits for a cycle's claims is not part of it.
std::optional<Cycle> cycle_of(const Record& head, const Records& others, const Records& claims);

/// Says who holds what in a cycle, to the waiter with this `head`.
std::string describe(const Cycle& cycle, const Record& head);

/// Tracks how long the GPUs of a waiter's cycle have shown no work.
class CycleWatch {
 public:
  /// Starts counting again if `cycle` has other claims than the last one, since a change of claims is
  /// progress. The count goes on while there is no cycle, as when one of its waiters is slow to renew its
  /// head.
  void follow(const std::optional<Cycle>& cycle, Seconds now);

  /// Takes a new reading of the machine into account.
  void update(const Machine& machine, Seconds now);

  [[nodiscard]] bool is_in_cycle() const { return is_in_cycle_; }
  [[nodiscard]] bool is_deadlocked() const { return idle_for_ >= cycle_patience; }

 private:
  bool is_in_cycle_ = false;
  std::vector<std::string> ids_;  // the claims of the last cycle
  Record all_gpus_;               // a claim on each GPU of the cycle's claims
  Idleness idleness_{Seconds()};
  Seconds idle_for_{};
};

}  // namespace gpudibs::claims
