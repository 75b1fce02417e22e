#pragma once

#include "gpudibs/request.hpp"
#include "model/needs.hpp"

namespace gpudibs {

/// The readings that deciding on a request takes, and no more.
inline Needs needs_of(const Request& request) {
  return {.utilization = request.by == Criterion::utilization || request.max_utilization || request.idle,
          .power = request.by == Criterion::power || request.max_power,
          .temperature = request.by == Criterion::temperature || request.max_temperature,
          .capability = request.min_capability || !request.binaries.empty(),
          .processes = request.idle || request.per_gpu,
          .links = request.count.most > 1 && (!request.by || request.nvlink),
          .nvidia = request.vendor.value_or(Vendor::nvidia) == Vendor::nvidia};
}

}  // namespace gpudibs
