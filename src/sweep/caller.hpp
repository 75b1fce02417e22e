#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "gpudibs/growing_sweep.hpp"
#include "model/process.hpp"
#include "platform/file.hpp"
#include "supervisor/inbox.hpp"

// How a growing sweep's process and its caller talk. The caller appends its orders to a file and sends a wake
// signal, so it never blocks. News comes back over a channel.
namespace gpudibs::sweeps {

class SweepState;

/// The order to add a job is this line. The order to cancel a job is a line with its number. Making the file
/// read-only says that no more jobs will come, and works on a full disk.
inline constexpr std::string_view order_to_add = "+\n";

std::string to_message(const SweepNews& news);
SweepNews from_message(std::string_view message);

/// The process that made a GrowingSweep, as the sweep's own process sees it.
class Caller {
 public:
  /// `inbox` must outlive this.
  Caller(ProcessId process, platform::File orders, platform::File channel, const supervisor::Inbox& inbox)
      : process_(process), orders_(std::move(orders)), channel_(std::move(channel)), inbox_(inbox) {}

  /// Adds and cancels the jobs that the caller has named since the last call. Throws Error.
  void take_orders(SweepState& sweep);
  /// Becomes readable when there are new orders.
  [[nodiscard]] const platform::File& wakes() const { return inbox_.wakes(); }
  [[nodiscard]] bool may_add_more() const { return is_open_; }
  /// False once the caller has died, or has said that it wants no more news.
  [[nodiscard]] bool is_there() const;

  void tell(const SweepNews& news) const;
  /// Tells the caller of the jobs that have ended for good since the last call.
  void tell_ends(SweepState& sweep) const;

  /// Says that there is no more news, and waits until the caller has read all of it, or has died.
  void take_leave() const;

 private:
  ProcessId process_;
  platform::File orders_;
  platform::File channel_;
  const supervisor::Inbox& inbox_;
  std::uint64_t offset_ = 0;
  bool is_open_ = true;
};

}  // namespace gpudibs::sweeps
