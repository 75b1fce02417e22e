#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

// PEP 508's markers, which say where a requirement applies: `python_version < "3.11" and extra == "gpu"`.
namespace gpudibs::packages {

/// The values of the markers' variables, by name.
using MarkerValues = std::map<std::string, std::string, std::less<>>;

/// The values for a version of CPython, such as `3.11`, on this system. Its latest patch release is assumed.
MarkerValues marker_values(const std::string& python_version);

/// Whether a marker is true when the extra `extra` is asked for. A test of an unknown variable is false.
bool is_true(std::string_view marker, const MarkerValues& values, std::string_view extra);

/// The quoted strings in a marker. Any extra that makes the marker true is among them.
std::vector<std::string_view> strings_in(std::string_view marker);

}  // namespace gpudibs::packages
