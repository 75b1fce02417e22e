#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "claims/store/store.hpp"

namespace gpudibs::claims {

/// One waiter's view of the queue of its user's requests for the same GPUs. Equal requests are served in
/// order of arrival: each watches the one before it, and only the first, a "head", competes for GPUs.
class UserQueue {
 public:
  /// Waiters with the same `key` share a queue, and `first` joins it at the front. `store` must outlive this.
  UserQueue(Store& store, const std::string& key, const std::string& wants, bool first);

  /// The id of the nearest earlier request that this waiter must wait behind, or would if it joined the queue
  /// now.
  std::optional<std::string> id_ahead();

  /// The id of the first request that still waits in the queue, unless this waiter is first itself.
  std::optional<std::string> id_of_front();

  /// Whether the ticket with this id comes before this waiter's.
  bool is_ahead(const std::string& ticket);

  /// How many tickets come before this waiter's. The count may include a few that have ended.
  std::size_t count_ahead() { return names_ahead().size(); }

  /// Publishes this waiter's ticket, unless it has one already, and returns the ticket's id.
  const std::string& join(const Record& ticket);

  /// Renews this waiter's ticket, if any.
  void refresh() {
    if (ticket_) ticket_->refresh();
  }

  void leave();

 private:
  /// The names of the queue's tickets, earliest first.
  std::vector<std::string> all_names();
  std::vector<std::string> names_ahead();

  Store* store_;
  std::string prefix_;
  std::string wants_;
  bool first_;
  std::unique_ptr<PublishedRecord> ticket_;
  std::optional<std::string> name_ahead_;  // the ticket that we wait behind, kept to save listing the queue
};

/// The tickets of all queues, in about the order in which they would be served.
Records all_waiters(Store& store, const Records& claims, Seconds now);

}  // namespace gpudibs::claims
