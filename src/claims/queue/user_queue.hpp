#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "claims/store/store.hpp"

namespace gpudibs::claims {

/// One waiter's view of the queue that it shares with its user's other requests for the same GPUs. Requests
/// for the same thing are served first come, first served: each watches only the one before it, and only the
/// first is a head, which competes for GPUs. The head that is first in the whole queue is its front.
class UserQueue {
 public:
  /// Waiters with the same `key` share a queue. The store must outlive it. `first` joins at the front.
  UserQueue(Store& store, const std::string& key, const std::string& wants, bool first);

  /// The id of the nearest live ticket that we may not pass. With no ticket, we stand where we would join.
  std::optional<std::string> id_ahead();

  /// The id of the queue's first live ticket, if that is before ours.
  std::optional<std::string> id_of_front();

  /// It may count a few that have ended.
  std::size_t count_ahead() { return names_ahead().size(); }

  /// Takes a ticket, unless we have one. Returns its id.
  const std::string& join(const Record& ticket);

  /// Keeps our ticket alive, if we have one. Returns true if somebody had deleted it.
  bool refresh() { return ticket_ && ticket_->refresh(); }

  void leave();

 private:
  /// Both in the queue's order.
  std::vector<std::string> all_names();
  std::vector<std::string> names_ahead();

  Store* store_;
  std::string prefix_;
  std::string wants_;
  bool first_;
  std::unique_ptr<PublishedRecord> ticket_;
  std::optional<std::string> name_ahead_;  // remembered, so that a heartbeat need not list the queue
};

/// The tickets of all queues, in about the order in which they would be served.
Records all_waiters(Store& store, const Records& claims, Seconds now);

}  // namespace gpudibs::claims
