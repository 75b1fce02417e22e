#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/probe.hpp"

namespace gpudibs {

struct MemoryInfo {
  Bytes free_bytes = 0;
  Bytes total_bytes = 0;

  /// The memory that is not free, which includes what the driver reserves.
  [[nodiscard]] Bytes used_bytes() const;

  /// The free and the used share of the memory, from 0 to 1. Both are 0 if the total is 0.
  [[nodiscard]] double free_ratio() const;
  [[nodiscard]] double used_ratio() const;

  /// Whether the free share is strictly below `minimum`. Throws InputError if `minimum` is outside 0 to 1.
  [[nodiscard]] bool is_below_free_ratio(double minimum) const;

  bool operator==(const MemoryInfo&) const = default;
};

/// The properties of a device that the driver reports without a CUDA context.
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

/// Formats a snapshot as `Device=0 Free=1024 Total=4096 FreeRatio=0.250 CC=sm_86`.
std::string to_string(const MemoryPressureSnapshot& snapshot);

/// Reads the memory of the GPU `cuda:ordinal`, cheaply enough for a server to call on every request. Throws
/// NoDeviceError if there is no such GPU, or its memory is unknown.
MemoryPressureSnapshot memory_pressure(int ordinal = 0, const Options& options = {});

/// As above, for a device's name such as `cuda:1`. For `cpu` it reads the host's memory, with ordinal -1.
MemoryPressureSnapshot memory_pressure(std::string_view device, const Options& options = {});

/// This process's part of one GPU's memory.
struct OwnMemory {
  std::optional<Bytes> used_bytes{};   ///< absent if the driver does not show which process is this one
  std::optional<Bytes> share_bytes{};  ///< the size of this process's claim; absent unless that is a share
  /// The share, less what all of the claim's processes use. Absent if there is no share, or the use is
  /// unknown.
  std::optional<Bytes> left_bytes{};

  bool operator==(const OwnMemory&) const = default;
};

/// Reads this process's use of a device such as `cuda:1`. It costs as much as a pick. Throws NoDeviceError.
OwnMemory own_memory(std::string_view device = "gpu:0", const Options& options = {});

struct GpuPressure {
  Device device;                       ///< its processes are sorted by memory, largest first
  std::optional<MemoryInfo> memory{};  ///< absent if the GPU's memory is unknown, or the GPU is faulty
  bool under_pressure = false;         ///< the GPU's free share is below the threshold, or unknown
};

struct PressureReport {
  Time time{};
  std::vector<GpuPressure> gpus{};
  std::vector<std::string> warnings{};
};

/// Reads the memory of every visible GPU, and sets `under_pressure` for each whose free fraction (0 to 1) is
/// under `below`. Throws NoDeviceError if no GPU is visible.
PressureReport pressure(std::optional<double> below = std::nullopt, const Options& options = {});

}  // namespace gpudibs
