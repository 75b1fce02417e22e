#pragma once

#include <cstdlib>
#include <string_view>

#include "gpudibs/errors.hpp"

namespace gpudibs {

/// Each target defines it. It may throw Error, which is how bad input is refused, and nothing else.
void fuzz(std::string_view input);

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Lets a target go on to its next parser.
template <class Parse>
void unless_refused(Parse parse) {
  try {
    parse();
  } catch (const Error& error) {
    require(*error.what() != '\0');
  }
}

}  // namespace gpudibs
