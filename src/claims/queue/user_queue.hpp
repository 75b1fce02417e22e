#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "claims/store/store.hpp"

namespace gpudibs::claims {

/// One waiter's view of the queue that it shares with its user's other requests for the same GPUs. They are
/// served first come, first served. Each watches only the ticket before its own, and only the head competes
/// for GPUs.
class UserQueue {
 public:
  /// Waiters with the same `key` share a queue. The store must outlive it.
  UserQueue(Store& store, const std::string& key);

  /// The id of the nearest live ticket before ours, or of the last one if we have none.
  std::optional<std::string> id_ahead();

  /// It may count a few that have ended.
  std::size_t count_ahead() { return names_ahead().size(); }

  /// Takes a ticket, or refreshes the one that we have.
  void join_or_refresh(const Record& ticket);
  void leave();

 private:
  std::vector<std::string> names_ahead();

  Store* store_;
  std::string prefix_;
  std::unique_ptr<PublishedRecord> ticket_;
  std::optional<std::string> name_ahead_;  // remembered, so that a heartbeat need not list the queue
};

/// The tickets of all queues, in about the order in which they would be served.
Records all_waiters(Store& store, const Records& claims, Time now);

}  // namespace gpudibs::claims
