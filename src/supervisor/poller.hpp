#pragma once

#include <memory>
#include <optional>
#include <string>

#include "gpudibs/probe.hpp"

// Reading the GPUs periodically while a job runs, with pauses so as not to load the driver.
namespace gpudibs::supervisor {

/// A job counts as starting up for this long, which allows for loading its data before it touches a GPU.
inline constexpr Seconds starting_time{300};

/// How often the GPUs are read while a job starts up. The manual promises a check within 5 s.
inline constexpr Seconds starting_period{4};

/// How often the GPUs are read once a job has started up.
inline constexpr Seconds settled_period{30};

/// The GPUs with their load and processes, at one time.
struct Reading {
  Machine machine{};                            ///< has no devices if it could not be read
  std::optional<std::string> driver_failure{};  ///< what the driver said, if it failed
  Seconds began{};                              ///< when the reading began, on the `platform::uptime` clock
};

/// Which machine to read: a saved one or this one, and the vendor whose driver must work.
struct Watched {
  std::optional<std::string> source{};
  std::optional<Vendor> vendor{};

  bool operator==(const Watched&) const = default;
};

Reading take_reading(const Watched& watched);

/// Gives its owner a new reading of the GPUs whenever one is due. All the pollers of a process share their
/// readings, and after each, none reads the driver for the time that `claims::rest_after` gives.
class Poller {
 public:
  Poller(Watched watched, Seconds first_delay);

  /// A reading that is newer than the last, if one is due; or else null. The next is due after `period`.
  std::shared_ptr<const Reading> poll(Seconds period);

  [[nodiscard]] Seconds time_to_poll() const;
  [[nodiscard]] const Watched& watched() const { return watched_; }

 private:
  Watched watched_;
  Seconds last_;  // when the last reading that `poll` gave began; at first, when the poller was made
  Seconds due_;
};

}  // namespace gpudibs::supervisor
