#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpudibs/machine.hpp"
#include "model/needs.hpp"

// A query of NVIDIA's driver and its answer, as plain values, so that a helper process can make the query.
namespace gpudibs {

struct DriverQuestion {
  Needs needs{};
  std::optional<int> index{};  ///< the one GPU to open; without it, all are
  bool persistence = false;    ///< whether to fill in `without_persistence`
  Seconds timeout{};           ///< the driver's time limit, when a helper process makes the query
};

struct DriverAnswer {
  std::optional<Problem> error{};  ///< why the driver is broken; nothing else is then filled in
  Driver driver{};
  std::vector<Device> gpus{};
  std::optional<std::string> absent{};  ///< why NVML did not start, if the cause is not a broken driver
  bool links_timed_out = false;
  std::vector<int> without_persistence{};  ///< the indices of the GPUs whose persistence mode is off
};

}  // namespace gpudibs
