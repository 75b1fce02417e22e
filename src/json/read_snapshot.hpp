#pragma once

#include <string_view>

#include "model/probe_result.hpp"

namespace gpudibs::json {

/// Parses the output of `snapshot` or `status --json`, or a hand-written file in that format; see
/// docs/formats.md. A pasted shell prompt may follow the JSON. Throws InputError.
ProbeResult read_snapshot(std::string_view text);

}  // namespace gpudibs::json
