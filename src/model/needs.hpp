#pragma once

namespace gpudibs {

/// The readings to take beyond identity, health and memory, which are always taken.
struct Needs {
  bool ordinals = false;  ///< even where that takes a helper process
  bool utilization = false;
  bool power = false;
  bool temperature = false;
  bool capability = false;
  bool processes = false;
  bool links = false;
  bool details = false;  ///< for people: bus ids, hardware, and the names of processes and their users

  bool nvidia = true;  ///< a broken NVIDIA driver is an error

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
