// Pressure and features. Their Python classes are plain values, so tuples cross the boundary.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include "bindings.hpp"

namespace gpudibs::python {
namespace {

using namespace nb::literals;
using FeatureTuple = std::tuple<std::string, bool, std::string>;

nb::tuple capture_pressure(nb::handle given) {
  const int ordinal = argument<int>(given, "ordinal must be the N of cuda:N");
  const MemoryPressureSnapshot snapshot =
      blocking([&](const Options& options) { return memory_pressure(ordinal, options); });
  const DeviceProperties& it = snapshot.device_properties;
  return nb::make_tuple(
      snapshot.memory_info.free_bytes, snapshot.memory_info.total_bytes,
      nb::make_tuple(it.name, it.major, it.minor, it.total_memory, it.multiprocessors, it.clock_mhz,
                     it.memory_clock_mhz, it.bus_width_bits, it.integrated, it.uuid, it.pci_bus_id));
}

std::vector<FeatureTuple> list_features(const std::optional<nb::bytes>& target) {
  const std::optional<std::string> path = target ? std::optional(to_path(*target)) : std::nullopt;
  const std::vector<Feature> features = blocking_with_sys_path(
      [&](const Options& options) { return path ? feature_list_of(*path, options) : feature_list(options); });
  std::vector<FeatureTuple> tuples;
  tuples.reserve(features.size());
  for (const Feature& feature : features) tuples.emplace_back(feature.name, feature.enabled, feature.detail);
  return tuples;
}

}  // namespace

void bind_runtime(nb::module_& module) {
  module.def("memory_pressure", &capture_pressure, "ordinal"_a.none());
  module.def("used_bytes", [](Bytes free, Bytes total) { return MemoryInfo{free, total}.used_bytes(); });
  module.def("free_ratio", [](Bytes free, Bytes total) { return MemoryInfo{free, total}.free_ratio(); });
  module.def("used_ratio", [](Bytes free, Bytes total) { return MemoryInfo{free, total}.used_ratio(); });
  module.def(
      "is_below_free_ratio",
      [](Bytes free, Bytes total, nb::handle minimum) {
        return MemoryInfo{free, total}.is_below_free_ratio(
            argument<double>(minimum, "minimum must be a number from 0 to 1"));
      },
      "free"_a, "total"_a, "minimum"_a.none());
  module.def(
      "describe_pressure",
      [](int ordinal, Bytes free, Bytes total, std::optional<int> major, std::optional<int> minor) {
        return to_string(MemoryPressureSnapshot{ordinal, {free, total}, {.major = major, .minor = minor}});
      },
      "ordinal"_a, "free"_a, "total"_a, "major"_a.none(), "minor"_a.none());

  module.def("feature_list", &list_features, "target"_a.none());
  module.def("describe_feature",
             [](std::string name, bool enabled) { return to_string(Feature{std::move(name), enabled}); });
  module.def(
      "is_enabled",
      [](const std::vector<std::pair<std::string, bool>>& pairs, nb::handle name) {
        std::vector<Feature> features;
        features.reserve(pairs.size());
        for (const auto& [known, enabled] : pairs) features.push_back({known, enabled});
        return is_enabled(features, argument<std::string>(name, "a feature's name must be a string"));
      },
      "features"_a, "name"_a.none());
}

}  // namespace gpudibs::python
