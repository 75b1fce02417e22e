// Bindings for the queries on GPU memory pressure and on features, and for the functions that the methods of
// their Python result classes call.

#include <nanobind/stl/pair.h>

#include "base/transformed.hpp"
#include "bindings.hpp"

namespace gpudibs::python {

void bind_runtime(nb::module_& module) {
  define(module, "memory_pressure", [](nb::handle given) {
    if (int ordinal = 0; nb::try_cast(given, ordinal))
      return to_python(blocking([&](const Options& options) { return memory_pressure(ordinal, options); }));
    const std::string device = to_device_name(given);
    return to_python(blocking([&](const Options& options) { return memory_pressure(device, options); }));
  });
  define(module, "own_memory", [](nb::handle given) {
    const std::string device = to_device_name(given);
    return to_python(blocking([&](const Options& options) { return own_memory(device, options); }));
  });
  define(module, "used_bytes", [](Bytes free, Bytes total) { return MemoryInfo{free, total}.used_bytes(); });
  define(module, "free_ratio", [](Bytes free, Bytes total) { return MemoryInfo{free, total}.free_ratio(); });
  define(module, "used_ratio", [](Bytes free, Bytes total) { return MemoryInfo{free, total}.used_ratio(); });
  define(module, "is_below_free_ratio", [](Bytes free, Bytes total, nb::handle minimum) {
    return MemoryInfo{free, total}.is_below_free_ratio(
        argument<double>(minimum, "minimum must be a number from 0 to 1"));
  });
  define(module, "describe_pressure",
         [](int ordinal, Bytes free, Bytes total, std::optional<int> major, std::optional<int> minor) {
           return to_string(MemoryPressureSnapshot{ordinal, {free, total}, {.major = major, .minor = minor}});
         });

  define(module, "feature_list", [](const std::optional<nb::bytes>& target) {
    return to_python(blocking_with_sys_path([path = to_path(target)](const Options& options) {
      return path ? feature_list_of(*path, options) : feature_list(options);
    }));
  });
  define(module, "describe_feature", [](std::string name, bool enabled, bool unknown) {
    return to_string(Feature{.name = std::move(name), .enabled = enabled, .unknown = unknown});
  });
  define(module, "is_enabled", [](const std::vector<std::pair<std::string, bool>>& pairs, nb::handle name) {
    const auto features = transformed(pairs, [](const auto& one) { return Feature{one.first, one.second}; });
    return is_enabled(features, argument<std::string>(name, "a feature's name must be a string"));
  });
}

}  // namespace gpudibs::python
