#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/errors.hpp"
#include "gpudibs/units.hpp"

namespace gpudibs {

/// In the order of precedence. A new one goes last.
enum class Vendor : std::uint8_t { nvidia, amd, apple };

enum class ComputeMode : std::uint8_t {
  shared,
  exclusive,  ///< one process at a time
  prohibited,
};

enum class ProcessKind : std::uint8_t { compute, graphics, mixed };

struct Memory {
  std::optional<Bytes> total{};
  std::optional<Bytes> free{};
  std::optional<Bytes> used{};      ///< includes `reserved` only where that is unknown
  std::optional<Bytes> reserved{};  ///< kept by the driver
  bool unified = false;             ///< the GPU shares the host's memory, and what the host uses is not free
  std::optional<Bytes> cache{};     ///< the part of `free` that holds cached files, as on a GH200

  /// What jobs can have: the total less what is reserved.
  [[nodiscard]] std::optional<Bytes> usable() const;

  bool operator==(const Memory&) const = default;
};

struct Process {
  std::optional<int> pid{};  ///< as the driver gives it, which in a container can be the host's
  ProcessKind kind = ProcessKind::compute;
  std::optional<Bytes> memory{};
  std::optional<std::string> name{};
  std::optional<std::string> user{};

  // Only a Status has these.
  std::optional<std::string> command{};  ///< the program and its script, without options
  std::optional<Time> started{};
  std::optional<std::string> claim{};  ///< the id of the one that it runs under

  bool operator==(const Process&) const = default;
};

/// Which part of its GPU a MIG slice is. Slices of one GPU instance share their memory.
struct Slice {
  int number = 0;
  std::optional<int> gpu_instance{};
  std::optional<int> compute_instance{};

  bool operator==(const Slice&) const = default;
};

/// What never changes about a GPU's size and speed.
struct Hardware {
  std::optional<int> multiprocessors{};
  std::optional<int> clock{};         ///< MHz, at most
  std::optional<int> memory_clock{};  ///< likewise
  std::optional<int> bus_width{};     ///< of the memory, in bits
  std::optional<std::string> gfx{};   ///< AMD's target, such as `gfx942`
  bool integrated = false;            ///< part of the CPU's package

  bool operator==(const Hardware&) const = default;
};

/// What two GPUs have to go through to meet over PCIe, nearest first.
enum class PciePath : std::uint8_t { board, one_switch, switches, host_bridge, numa_node, system };

/// How a GPU is connected to another.
struct Link {
  int peer = 0;     ///< an index
  int nvlinks = 0;  ///< direct or through NVSwitch; AMD's XGMI counts too
  bool nvswitch = false;
  std::optional<PciePath> pcie{};
  std::optional<int> weight{};     ///< of an XGMI link; less is nearer
  std::optional<int> bandwidth{};  ///< of an XGMI link, in MB/s

  bool operator==(const Link&) const = default;
};

/// Where a device stands in the calling process's environment.
struct Visibility {
  bool visible = true;              ///< inside the mask
  std::optional<int> ordinal{};     ///< the N of `cuda:N`; absent if this process can't reach the device
  std::optional<int> number{};      ///< the number that names it in a mask, where that is certain
  std::optional<int> bus_number{};  ///< the same, under CUDA_DEVICE_ORDER=PCI_BUS_ID

  bool operator==(const Visibility&) const = default;
};

/// A GPU, or a MIG slice of one. A reading that is absent is unknown.
struct Device {
  int index = 0;  ///< nvidia-smi's; a slice has its GPU's
  std::optional<Slice> slice{};
  std::optional<std::string> uuid{};
  Vendor vendor = Vendor::nvidia;
  std::optional<std::string> name{};
  std::optional<std::string> pci_bus_id{};
  std::optional<Capability> compute_capability{};
  Hardware hardware{};

  Memory memory{};
  std::optional<double> utilization{};  ///< percent
  std::optional<double> power{};        ///< watts
  std::optional<double> power_limit{};  ///< watts
  std::optional<double> temperature{};  ///< °C

  std::optional<ComputeMode> compute_mode{};
  std::optional<bool> display{};        ///< drives a screen
  bool accessible = true;               ///< false if a cgroup or a file's permissions keep this process out
  bool mig = false;                     ///< in MIG mode: only its slices take work
  std::vector<std::string> problems{};  ///< a device with any is never picked
  std::vector<Process> processes{};     ///< an empty list does not prove that there are none
  std::vector<Device> slices{};
  std::vector<Link> links{};

  Visibility visibility{};

  std::vector<Problem> warnings{};  ///< a device with any ranks after those with none
  bool mps_server = false;          ///< this user's jobs can share it through MPS, even in exclusive mode
  std::optional<std::string> reserved{};  ///< why the site keeps it out of use
  std::optional<std::string> remedy{};    ///< what to do about its `problems`, where a fix is known

  bool operator==(const Device&) const = default;
};

struct Driver {
  std::optional<std::string> version{};
  std::optional<std::string> cuda{};     ///< the newest CUDA that it supports
  std::optional<std::string> library{};  ///< the file or program that answered

  bool operator==(const Driver&) const = default;
};

enum class Origin : std::uint8_t { live, saved, demo };

struct Machine {
  Origin origin = Origin::live;
  Driver driver{};
  std::vector<Device> devices{};        ///< by index, with those that the mask hides
  std::optional<std::string> mask{};    ///< the variables that hide devices, as `NAME=value`
  std::optional<std::string> absent{};  ///< why there are no devices
  std::vector<std::string> warnings{};
  bool indices_guessed = false;  ///< a saved file has only some of the GPUs, and does not say which

  bool operator==(const Machine&) const = default;
};

/// `3`, or `3:1` for slice 1 of GPU 3.
std::string label(int index, const std::optional<Slice>& slice);

/// `cuda:N` or `mps`; absent if this process can't reach the device.
std::optional<std::string> device_string(const Device& device);

std::string_view to_string(Vendor vendor);
std::string_view to_string(ComputeMode mode);
std::string_view to_string(ProcessKind kind);
std::string_view to_string(Origin origin);
std::string_view to_string(PciePath path);

}  // namespace gpudibs
