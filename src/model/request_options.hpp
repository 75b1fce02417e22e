#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/request.hpp"

namespace gpudibs {

/// The names of the options in which a request differs from the default.
std::vector<std::string_view> given_options(const Request& request);

/// A request as text for another process: names and values in turn, as `set_option` takes them.
std::vector<std::string> to_words(const Request& request);

}  // namespace gpudibs
