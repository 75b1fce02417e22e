#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpudibs/probe.hpp"

namespace gpudibs {

struct MemoryInfo {
  Bytes free_bytes = 0;
  Bytes total_bytes = 0;

  /// All that is not free, so it includes what the driver reserves.
  [[nodiscard]] Bytes used_bytes() const;

  /// Within 0 to 1; both are 0 if the total is.
  [[nodiscard]] double free_ratio() const;
  [[nodiscard]] double used_ratio() const;

  /// Strictly below. Throws InputError outside 0 to 1.
  [[nodiscard]] bool is_below_free_ratio(double minimum) const;

  bool operator==(const MemoryInfo&) const = default;
};

/// What the driver tells of a device without a CUDA context.
struct DeviceProperties {
  std::string name{};
  std::optional<int> major{};
  std::optional<int> minor{};
  std::optional<Bytes> total_memory{};
  std::optional<int> multiprocessors{};
  std::optional<int> clock_mhz{};
  std::optional<int> memory_clock_mhz{};
  std::optional<int> bus_width_bits{};
  std::optional<bool> integrated{};
  std::optional<std::string> uuid{};
  std::optional<std::string> pci_bus_id{};

  bool operator==(const DeviceProperties&) const = default;
};

struct MemoryPressureSnapshot {
  int device_ordinal = 0;
  MemoryInfo memory_info{};
  DeviceProperties device_properties{};

  [[nodiscard]] double free_ratio() const { return memory_info.free_ratio(); }
  [[nodiscard]] double used_ratio() const { return memory_info.used_ratio(); }
  [[nodiscard]] bool is_below_free_ratio(double minimum) const {
    return memory_info.is_below_free_ratio(minimum);
  }

  bool operator==(const MemoryPressureSnapshot&) const = default;
};

/// `Device=0 Free=1024 Total=4096 FreeRatio=0.250 CC=sm_86`.
std::string to_string(const MemoryPressureSnapshot& snapshot);

/// Cheap enough for every request of a server. Throws NoDeviceError if there is no such GPU, or its memory is
/// unknown.
MemoryPressureSnapshot memory_pressure(int ordinal = 0, const Options& options = {});

struct GpuPressure {
  Device device;                       ///< with its processes, largest first
  std::optional<MemoryInfo> memory{};  ///< absent if unknown, or the GPU is faulty
  bool under_pressure = false;         ///< its free ratio is below the minimum, or unknown
};

struct PressureReport {
  Time time{};
  std::vector<GpuPressure> gpus{};
  std::vector<std::string> warnings{};
};

/// Of every visible GPU. Throws NoDeviceError if there is none.
PressureReport pressure(std::optional<double> below = std::nullopt, const Options& options = {});

}  // namespace gpudibs
