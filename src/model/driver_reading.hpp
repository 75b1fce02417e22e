#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpudibs/machine.hpp"
#include "model/needs.hpp"

// One reading of NVIDIA's driver, as values that can pass between a process and its reader.
namespace gpudibs {

struct DriverQuestion {
  Needs needs{};
  std::optional<int> index{};  ///< the one GPU to open; without it, all are
  bool persistence = false;    ///< whether to fill in `without_persistence`

  // These are for a reader.
  Seconds timeout{};
  std::string library{};  ///< the asker's NVML, which the loader may not find for another program
};

struct DriverAnswer {
  std::optional<Problem> error{};  ///< why the driver is broken; nothing else is then filled in
  Driver driver{};
  std::vector<Device> gpus{};
  std::optional<std::string> absent{};  ///< why NVML did not start, if that is no fault
  bool links_timed_out = false;
  std::vector<int> without_persistence{};  ///< the indices of the GPUs whose persistence mode is off
};

}  // namespace gpudibs
