#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace gpudibs::platform {

/// An environment variable's value. Set but empty is not the same as unset.
inline std::optional<std::string> variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) return std::nullopt;
  return value;
}

/// A variable that configures something, for which empty means unset.
inline std::optional<std::string> setting(const char* name) {
  std::optional<std::string> value = variable(name);
  if (value && value->empty()) return std::nullopt;
  return value;
}

}  // namespace gpudibs::platform
