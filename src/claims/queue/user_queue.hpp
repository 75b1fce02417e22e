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
  /// Waiters with the same `key` share a queue, and those with the same `wants` (the request, in words) are
  /// served in order. With `first`, this waiter goes before all others in it. `store` must outlive this.
  UserQueue(Store& store, const std::string& key, const std::string& wants, bool first);

  /// The id of the nearest earlier request that this waiter must wait behind, or would if it joined the queue
  /// now.
  std::optional<std::string> id_ahead();

  /// The id of the first request that still waits in the queue, unless this waiter is first itself.
  std::optional<std::string> id_of_front();

  /// Whether the queue entry whose id is `ticket` comes before this waiter's entry.
  bool is_ahead(const std::string& ticket);

  /// How many requests are ahead of this one in the queue. The count may include a few that have ended.
  std::size_t count_ahead() { return names_ahead().size(); }

  /// Adds `ticket` to the queue as this waiter's entry, unless it has one already. Returns the entry's id.
  const std::string& join(const Record& ticket);

  /// The id of this waiter's queue entry. Empty if it has none.
  [[nodiscard]] std::string own_id() const { return ticket_ ? ticket_->record().id : ""; }

  /// Keeps this waiter's queue entry, if it has one, from expiring.
  void refresh() {
    if (ticket_) ticket_->refresh();
  }

  void leave();

 private:
  /// The file names of the queue's entries, earliest first.
  std::vector<std::string> all_names();
  std::vector<std::string> names_ahead();

  Store* store_;
  std::string prefix_;
  std::string wants_;
  bool first_;
  std::unique_ptr<PublishedRecord> ticket_;
  // The file name of the queue entry that we wait behind, cached to save listing the queue again.
  std::optional<std::string> name_ahead_;
};

/// The waiting requests of all queues, in about the order in which they would get GPUs.
Records all_waiters(Store& store, const Records& claims, Seconds now);

}  // namespace gpudibs::claims
