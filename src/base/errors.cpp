#include "base/errors.hpp"

namespace gpudibs {

std::string to_string(const Problem& problem) {
  if (problem.remedy.empty()) return problem.cause;
  return problem.cause + (problem.cause.ends_with('?') ? " " : ". ") + problem.remedy;
}

Error::Error(const std::string& cause, const std::string& remedy)
    : std::runtime_error(to_string(Problem{cause, remedy})),
      text_(std::make_shared<const Text>(Text{cause, remedy})) {}

}  // namespace gpudibs
