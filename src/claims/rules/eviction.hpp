#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "claims/rules/claim_request.hpp"

// Which yielding claims a waiter asks to end. Users can't signal each other's processes, so the waiter only
// names those claims in the record that it publishes, and their own holders end them.
namespace gpudibs::claims {

/// Whether the waiter that published `head` asks `claim` to end.
bool evicts(const Record& head, const Record& claim);

/// Chooses which yielding claims one waiter asks to end, and remembers which it has asked.
class Evictions {
 public:
  /// Marks, in a context, the GPUs that are kept for waiters ahead of this one.
  using KeepForOthers = std::function<void(SelectContext&)>;

  /// `claims`, plus the evicted claims that ended a moment ago. Their memory may not be free yet, and if it
  /// were taken for unclaimed work, more claims would be evicted than are needed.
  Records with_departed(Records claims, Seconds now);

  /// Whether a claim was asked to end and has outlasted its grace period, as one made by a library call can.
  [[nodiscard]] bool has_refused(const Record& claim) const;

  /// The ids of the fewest yielding claims whose end lets the whole request fit; none if no set does. Claims
  /// that were already asked are preferred, and then the newest.
  std::vector<std::string> choose(const ClaimRequest& wanted, const Machine& machine, const Records& claims,
                                  const KeepForOthers& keep_for_others, Seconds now);

 private:
  [[nodiscard]] std::vector<const Record*> fewest_to_evict(const ClaimRequest& wanted, const Machine& machine,
                                                           const Records& claims,
                                                           const KeepForOthers& keep_for_others,
                                                           Seconds now) const;

  struct Asked {
    Record claim;
    Seconds since;
    Seconds last_seen;
  };

  std::map<std::string, Asked> asked_;  // the claims that were asked to end, by id
};

}  // namespace gpudibs::claims
