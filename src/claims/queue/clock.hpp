#pragma once

#include "gpudibs/units.hpp"

namespace gpudibs::claims {

/// The queue's only source of time. Tests have one that they advance by hand.
class Clock {
 public:
  /// The time of day, which records carry.
  virtual Time now() = 0;

  /// Since some fixed moment. It never steps.
  virtual Seconds elapsed() = 0;

  virtual void sleep(Seconds duration) = 0;

 protected:
  ~Clock() = default;
};

Clock& system_clock();

}  // namespace gpudibs::claims
