#pragma once

#include <deque>
#include <list>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "claims/rules/trespass.hpp"
#include "claims/store/record_file.hpp"
#include "claims/usage/writer.hpp"
#include "supervisor/launcher.hpp"
#include "supervisor/poller.hpp"
#include "supervisor/scene.hpp"

namespace gpudibs::supervisor {

/// Keeps a running job to its claim's GPUs, and tells its owner who else is on them. A GPU that the claim
/// takes in gets a record of its own, an *annex*, which ends with the guard.
class Guard {
 public:
  Guard(claims::WatchedJob job, claims::FolderLocation folder, Watched watched);

  /// Call this at least twice a second. It returns each Notice once, or a Stop for as long as one is due.
  News check();

  /// The longest that the caller may sleep before the next `check`.
  [[nodiscard]] Seconds time_to_check() const {
    return untold_.empty() ? poller_.time_to_poll() : Seconds(0);
  }

  /// The job's claim, plus any GPUs that were claimed later because the job was found using them.
  [[nodiscard]] const claims::Record& claim() const { return job_.claim; }

  /// Whether the waiting request `head` makes the job give up a GPU that was added to its claim while it ran.
  [[nodiscard]] bool is_evicted_by(const claims::Record& head) const;

 private:
  struct Annex {
    std::unique_ptr<claims::PublishedRecord> record;
    std::optional<claims::UsageWriter> usage;
  };

  std::optional<Stop> look(const Scene& scene);
  /// Claims a GPU that the job is using outside its claim. Returns the reason if that fails.
  std::optional<std::string> take_in(const Device& gpu, const Scene& scene);
  void tell_once(const std::string& topic, const std::string& text);

  claims::WatchedJob job_;
  claims::FolderLocation folder_;
  Poller poller_;
  std::list<Annex> annexes_;
  bool has_looked_ = false;
  std::set<std::string> topics_;  // the topics that the job's owner was told of, so that none is repeated
  std::deque<std::string> untold_;
};

}  // namespace gpudibs::supervisor
