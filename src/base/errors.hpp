#pragma once

#include <string>
#include <string_view>

#include "gpudibs/errors.hpp"

namespace gpudibs {

inline Problem problem_of(const Error& error) {
  return {error.cause(), error.remedy()};
}

/// Calls `function`, and puts `context` (a file, an option) before the cause of any InputError.
template <class Function>
decltype(auto) with_context(std::string_view context, const Function& function) {
  try {
    return function();
  } catch (const InputError& error) {
    throw InputError(std::string(context) + ": " + error.cause(), error.remedy());
  }
}

}  // namespace gpudibs
