#pragma once

#include <optional>

#include "gpudibs/machine.hpp"

namespace gpudibs {

/// Which readings to take of each GPU, besides its identity, health and memory, which are always read.
struct Needs {
  bool ordinals = false;  ///< each GPU's N in `cuda:N`, even if finding it takes a helper process
  bool utilization = false;
  bool power = false;
  bool temperature = false;
  bool capability = false;
  bool processes = false;
  bool links = false;
  bool details = false;  ///< bus ids, `Hardware`, and the names of processes and their users

  /// The vendor whose GPUs are wanted. If set, another vendor's broken driver gives a warning, not an error.
  std::optional<Vendor> vendor{};

  constexpr void add(const Needs& more) {
    for (bool Needs::* const reading :
         {&Needs::ordinals, &Needs::utilization, &Needs::power, &Needs::temperature, &Needs::capability,
          &Needs::processes, &Needs::links, &Needs::details})
      this->*reading = this->*reading || more.*reading;
  }

  static constexpr Needs all() {
    return {.ordinals = true,
            .utilization = true,
            .power = true,
            .temperature = true,
            .capability = true,
            .processes = true,
            .links = true,
            .details = true};
  }
};

}  // namespace gpudibs
