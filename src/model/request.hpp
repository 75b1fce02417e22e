#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpudibs/machine.hpp"
#include "gpudibs/request.hpp"
#include "model/needs.hpp"

namespace gpudibs {

/// Throws InputError for a request that means nothing on any machine.
void validate(const Request& request);

/// The readings that deciding on a request takes, and no more.
Needs needs_of(const Request& request);

/// `2` or `0-3`.
std::optional<Count> parse_range(std::string_view text);

/// Whether a valid entry of `only` or `exclude` names this device. A GPU's index names its slices too.
bool names_device(std::string_view entry, const Device& device);

bool is_uuid_entry(std::string_view entry);

/// Whether a claim for it shares its GPUs.
inline bool is_sized(const Request& request) {
  return request.mem || request.per_gpu;
}

/// `2 GPUs`, `20.0 GiB on 1 GPU`.
std::string describe(const Request& request);

}  // namespace gpudibs
