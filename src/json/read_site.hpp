#pragma once

#include <string_view>

#include "model/site.hpp"

namespace gpudibs::json {

/// Parses the site file, /etc/gpudibs.json. Throws an InputError that names any key that is unknown, repeated
/// or wrong.
Site read_site(std::string_view content);

}  // namespace gpudibs::json
