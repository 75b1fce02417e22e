#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "claims/rules/claim_request.hpp"

// Which yielding claims a waiter asks to end. Users can't signal each other's processes, so the waiter only
// names the claims in its head, and their own holders end them.
namespace gpudibs::claims {

/// Whether a head asks this claim to end.
bool evicts(const Record& head, const Record& claim);

/// One waiter's evictions.
class Evictions {
 public:
  /// Marks in a context the GPUs that are kept for others.
  using KeepForOthers = std::function<void(SelectContext&)>;

  /// The live claims, and with them those that gave way a moment ago. Their memory may not be free yet, and
  /// must not pass for an outsider's, or more claims would be evicted than are needed.
  Records with_departed(Records claims, Seconds now);

  /// Whether a claim was asked, and has outstayed its grace. Only a claim inside a program can. It then
  /// counts as one that does not yield.
  [[nodiscard]] bool has_refused(const Record& claim) const;

  /// The ids of the claims to end: none unless the whole request then fits, as few as will do, and the newest
  /// first. A claim that has been asked stays the first choice.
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

  std::map<std::string, Asked> asked_;  // by id
};

}  // namespace gpudibs::claims
