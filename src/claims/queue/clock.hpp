#pragma once

#include "gpudibs/units.hpp"

namespace gpudibs::claims {

/// The queue's only source of time. Tests have one that they advance by hand.
class Clock {
 public:
  /// The machine's uptime.
  virtual Seconds now() = 0;
  virtual void sleep(Seconds duration) = 0;

 protected:
  ~Clock() = default;
};

Clock& system_clock();

}  // namespace gpudibs::claims
