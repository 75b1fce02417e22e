#pragma once

#include <functional>
#include <optional>
#include <string>

#include "claims/store/record_file.hpp"
#include "platform/deadline.hpp"

// The queue. Waiters of one user that could use the same GPUs stand in one line, first come, first served.
// Each watches only the one before it, and only the front of a line competes for GPUs. Neither joining behind
// another nor following one who was served takes a listing, whose cost would grow with the queue.
namespace gpudibs::claims {

/// A waiter touches its files this often, and one that has stopped doing so is passed.
inline constexpr Seconds heartbeat{2};
inline constexpr Seconds stale_after{7};

inline Topic front_topic() {
  return {"front-", stale_after};
}

/// A longer queue is not counted by each who stands in it.
inline constexpr std::size_t longest_counted_queue = 200;

class Line {
 public:
  /// Waiters with the same `key` share a line.
  Line(const Folder& folder, const std::string& key);
  Line(Line&&) noexcept = default;
  ~Line();

  /// The id of the nearest live waiter before us, which is the last of the line if we have not joined.
  std::optional<std::string> ahead();

  /// About how many stand before us, unless the queue is too long to count.
  [[nodiscard]] std::optional<std::size_t> length_ahead() const;

  /// Takes a place, or renews the one that we have.
  void stand(const std::function<Record()>& describe_waiter);
  void leave();

  [[nodiscard]] const Folder& folder() const { return folder_; }

 private:
  [[nodiscard]] std::vector<std::string> ahead_among(std::vector<std::string> names) const;
  [[nodiscard]] std::string last_ticket() const;
  void join(const Record& waiter);
  void watch(const std::string& name);
  std::optional<std::string> search_ahead();

  FolderLocation home_;  // the claims folder
  Folder folder_;
  Topic topic_;
  std::string last_link_;  // names the ticket that joined last
  std::optional<RecordFile> ticket_;
  std::string watched_;
  platform::Fd watched_file_;
  bool first_ = false;
  platform::Instant
      next_search_;  // a front that was told so searches later, in case a stopped waiter has resumed
};

/// Every waiter, in about the order in which they would be served: the lines take turns.
Records whole_queue(const Folder& folder, const Records& claims);

}  // namespace gpudibs::claims
