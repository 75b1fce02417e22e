#pragma once

#include <string_view>

#include "model/probe_result.hpp"

namespace gpudibs::json {

/// Reads what `snapshot` and `status --json` write, and what people write by hand; docs/formats.md describes
/// it. A prompt may follow the JSON. Throws InputError.
ProbeResult read_snapshot(std::string_view text);

}  // namespace gpudibs::json
