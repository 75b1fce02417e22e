#pragma once

#include <string>
#include <string_view>

#include "gpudibs/errors.hpp"

namespace gpudibs {

/// Something that is wrong, where it is reported and not thrown.
struct Problem {
  std::string cause{};
  std::string remedy{};  ///< empty if there is no next step
};

/// The cause, and then the remedy as a second sentence.
std::string to_string(const Problem& problem);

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
