#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "claims/rules/claim_request.hpp"

// Which yielding claims (those made with --yield) a waiting request asks to end. Users can't signal each
// other's processes, so the request only publishes those claims' ids, and their own holders end them.
namespace gpudibs::claims {

/// Whether the waiting request `head` asks `claim`, which was made with --yield, to end.
bool evicts(const Record& head, const Record& claim);

/// Chooses which yielding claims one waiter asks to end, and remembers which it has asked.
class Evictions {
 public:
  /// Marks, in a `SelectContext`, the GPUs that must be left free for requests ahead of this one.
  using KeepForOthers = std::function<void(SelectContext&)>;

  /// `claims`, plus the evicted claims that ended a moment ago. Their memory may not be free yet, and if it
  /// were taken for unclaimed work, more claims would be evicted than are needed.
  Records with_departed(Records claims, Seconds now);

  /// Whether a claim was asked to end and has outlasted its grace period. That can happen to a claim made
  /// through the library, since only its own program can release it.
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
