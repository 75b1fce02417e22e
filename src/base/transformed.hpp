#pragma once

#include <functional>
#include <type_traits>
#include <vector>

namespace gpudibs {

/// A vector of what `convert` gives for each of `values`, in order. `convert` may be a pointer to a member.
template <class Values, class Convert>
auto transformed(const Values& values, const Convert& convert) {
  std::vector<std::decay_t<decltype(std::invoke(convert, *values.begin()))>> results;
  results.reserve(values.size());
  for (const auto& value : values) results.push_back(std::invoke(convert, value));
  return results;
}

}  // namespace gpudibs
