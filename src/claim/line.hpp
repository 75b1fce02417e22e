#pragma once

#include <optional>
#include <string>

#include "claim/posting.hpp"

// The queue. Waiters of one user that could use the same GPUs stand in one line, first come, first served.
// Each watches only the one before it, and only the front of a line competes for GPUs.
namespace gpudibs::claims {

/// A waiter touches its files this often, and one that has stopped doing so is passed.
inline constexpr Seconds heartbeat{2};
inline constexpr Seconds stale_after{7};

inline Topic front_topic() {
  return {"front-", stale_after};
}

class Line {
 public:
  /// Waiters with the same `key` share a line.
  Line(const Folder& folder, const std::string& key);

  /// The id of the nearest live waiter before us, which is the last of the line if we have not joined.
  std::optional<std::string> ahead();

  /// About how many stand before us.
  [[nodiscard]] std::size_t length_ahead() const { return names_ahead().size(); }

  /// Takes a place, or renews the one that we have.
  void stand(const Record& waiter);
  void leave();

  [[nodiscard]] const Folder& folder() const { return folder_; }

 private:
  [[nodiscard]] std::vector<std::string> names_ahead() const;

  Folder folder_;
  Topic topic_;
  std::optional<Posting> ticket_;
  std::string watched_;
};

/// Every waiter, in about the order in which they would be served: the lines take turns.
Records whole_queue(const Folder& folder, const Records& claims);

}  // namespace gpudibs::claims
