#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "claims/queue/user_queue.hpp"
#include "claims/rules/reachable.hpp"

namespace gpudibs::claims {

/// One applicant's way through the queue. It never blocks unless told to, so a sweep can do other work
/// between attempts. After a grant it can be used again.
class Waiter {
 public:
  using ReadMachine = std::function<Machine()>;

  /// Throws NoDeviceError if the machine can never meet the request, and Error if the folder can't be used.
  Waiter(ClaimRequest applicant, ReadMachine read_machine, Seconds driver_patience);

  /// Claims if it is our turn and there is room. If not, and `queueing`, it takes or keeps a place in the
  /// queue, where it also waits out a driver that fails for less than `driver_patience`.
  std::optional<Grant> attempt(bool queueing);

  /// Sleeps until `until`, one of `others` is ready, or another attempt is due. True in the last case.
  bool pause(platform::Instant until, const std::vector<int>& others = {});

  /// Gives up the place in the queue.
  void leave();

  /// 1 for the next to be served. Nothing if the queue is too long to count.
  std::optional<std::size_t> place();

  /// A line for each GPU that is in the way.
  std::string obstacles();

  [[nodiscard]] const ClaimRequest& applicant() const { return applicant_; }
  [[nodiscard]] const Machine& machine() const { return machine_; }

 private:
  struct Bell {
    std::string id;
    platform::Fd descriptor;
  };

  struct Outage {
    std::string cause;
    platform::Instant borne_until;
  };

  [[nodiscard]] Record waiting_record() const;
  [[nodiscard]] Records fronts_ahead(const std::vector<std::string>& names, const Records& claims) const;
  bool stand_behind(bool queueing);
  bool reread_machine(bool queueing);
  void stand_at_front(const Records& claims, const Records& ahead, const SelectContext& context);
  void listen(const Folder& folder, const std::string& id);
  void hurry();

  ClaimRequest applicant_;
  ReadMachine read_machine_;
  Seconds driver_patience_;
  std::optional<Outage> outage_;
  Machine machine_;
  platform::Instant first_reading_stale_ = platform::after(Seconds(0.1));
  std::string line_key_;
  Folder folder_;
  Line line_;
  std::optional<RecordFile> front_;
  Reach reach_;
  Seconds mutex_patience_ = Turn::patience;

  std::vector<Bell> bells_;
  std::set<std::string> rung_;  // each bell is heard once, in case it is stuck
  Seconds poll_period_{1};
  platform::Instant due_;
};

}  // namespace gpudibs::claims
