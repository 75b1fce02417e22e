#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/errors.hpp"
#include "gpudibs/units.hpp"

namespace gpudibs {

/// A maker of GPUs. On a machine with GPUs of several makers, the one listed first here is preferred, so add
/// a new maker at the end.
enum class Vendor : std::uint8_t { nvidia, amd, apple, intel };

enum class ComputeMode : std::uint8_t {
  shared,
  exclusive,  ///< only one process at a time may use the GPU
  prohibited,
};

enum class ProcessKind : std::uint8_t { compute, graphics, mixed };

struct Memory {
  std::optional<Bytes> total{};
  std::optional<Bytes> free{};
  /// The memory in use. It includes what the driver keeps for itself only if `reserved` is unknown.
  std::optional<Bytes> used{};
  std::optional<Bytes> reserved{};  ///< the memory that the driver keeps for itself
  /// The GPU and the CPU share one memory, so what the CPU's programs use is not counted in `free`.
  bool unified = false;
  std::optional<Bytes> cache{};  ///< the part of `free` that holds cached files, as on a GH200

  /// The memory that jobs can have: the total less what the driver reserves.
  [[nodiscard]] std::optional<Bytes> usable() const;

  bool operator==(const Memory&) const = default;
};

struct Process {
  std::optional<int> pid{};  ///< as the driver reports it; in a container this can be the host's pid
  ProcessKind kind = ProcessKind::compute;
  std::optional<Bytes> memory{};
  std::optional<std::string> name{};
  std::optional<std::string> user{};

  // The remaining fields are filled in only by `status`.
  std::optional<std::string> command{};  ///< the program and its script, without options
  std::optional<Time> started{};
  std::optional<std::string> claim{};  ///< the id of the claim under which the process runs

  bool operator==(const Process&) const = default;
};

/// The position of a MIG slice within its GPU. Slices of one GPU instance share their memory.
struct Slice {
  int number = 0;
  std::optional<int> gpu_instance{};
  std::optional<int> compute_instance{};

  bool operator==(const Slice&) const = default;
};

/// The fixed facts about a GPU's size and speed.
struct Hardware {
  std::optional<int> multiprocessors{};
  std::optional<int> clock{};         ///< the highest core clock, in MHz
  std::optional<int> memory_clock{};  ///< the highest memory clock, in MHz
  std::optional<int> bus_width{};     ///< the width of the memory bus, in bits
  std::optional<std::string> gfx{};   ///< an AMD GPU's compiler target, such as `gfx942`
  bool integrated = false;            ///< the GPU is part of the CPU's package

  bool operator==(const Hardware&) const = default;
};

/// The farthest component that PCIe traffic between two GPUs crosses. The values go from nearest to farthest.
enum class PciePath : std::uint8_t { board, one_switch, switches, host_bridge, numa_node, system };

/// How a GPU is connected to another.
struct Link {
  int peer = 0;     ///< the other GPU's index
  int nvlinks = 0;  ///< the number of NVLink or XGMI links, direct or through NVSwitch
  bool nvswitch = false;
  std::optional<PciePath> pcie{};
  std::optional<int> weight{};     ///< the distance over an AMD XGMI link; less is nearer
  std::optional<int> bandwidth{};  ///< the bandwidth of an AMD XGMI link, in MB/s

  bool operator==(const Link&) const = default;
};

/// Whether the calling process can see a device, and the numbers by which it names the device.
struct Visibility {
  bool visible = true;           ///< not hidden by CUDA_VISIBLE_DEVICES or a like variable
  std::optional<int> ordinal{};  ///< the N of `cuda:N`; absent if this process can't reach the device
  /// The number to put in CUDA_VISIBLE_DEVICES to select this device; absent if it can't be known for sure.
  std::optional<int> number{};
  /// The number that selects this device in CUDA_VISIBLE_DEVICES if CUDA_DEVICE_ORDER is PCI_BUS_ID.
  std::optional<int> bus_number{};

  bool operator==(const Visibility&) const = default;
};

/// A GPU, or a MIG slice of one. A reading that is absent is unknown.
struct Device {
  int index = 0;  ///< nvidia-smi's number for the GPU; a MIG slice has its GPU's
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
  std::optional<bool> display{};        ///< whether the GPU drives a screen
  bool accessible = true;               ///< false if a cgroup or a file's permissions keep this process out
  bool mig = false;                     ///< the GPU is in MIG mode, so only its slices take work
  std::vector<std::string> problems{};  ///< faults; a device that has any is never picked
  std::vector<Process> processes{};     ///< as the driver lists them, which may be none in a container
  std::vector<Device> slices{};
  std::vector<Link> links{};

  Visibility visibility{};

  std::vector<Problem> warnings{};  ///< lesser faults; a device that has any is ranked last
  bool mps_server = false;  ///< this user's jobs can share the GPU through MPS, even in exclusive mode
  std::optional<std::string> reserved{};  ///< why the administrator keeps the GPU out of use
  std::optional<std::string> remedy{};    ///< what to do about the device's `problems`, if a fix is known

  bool operator==(const Device&) const = default;
};

struct Driver {
  std::optional<std::string> version{};
  std::optional<std::string> cuda{};     ///< the newest CUDA version that the driver supports
  std::optional<std::string> library{};  ///< the library or program that gave the readings

  bool operator==(const Driver&) const = default;
};

enum class Origin : std::uint8_t { live, saved, demo };

struct Machine {
  Origin origin = Origin::live;
  Driver driver{};
  std::vector<Device> devices{};  ///< sorted by index, and including hidden devices
  /// The environment variables that hide devices, such as `CUDA_VISIBLE_DEVICES=0,1`.
  std::optional<std::string> mask{};
  std::optional<std::string> absent{};  ///< why the machine has no devices, if it has none
  std::vector<std::string> warnings{};
  /// The machine was read from a file that lists only some of its GPUs and omits their indices, so each
  /// `Device::index` is a guess.
  bool indices_guessed = false;

  bool operator==(const Machine&) const = default;
};

/// A device's short name: `3`, or `3:1` for slice 1 of GPU 3.
std::string label(int index, const std::optional<Slice>& slice);

/// A device's name in PyTorch's style: `cuda:N`, `xpu:N` or `mps`. Absent if this process can't use the
/// device.
std::optional<std::string> device_string(const Device& device);

std::string_view to_string(Vendor vendor);
std::string_view to_string(ComputeMode mode);
std::string_view to_string(ProcessKind kind);
std::string_view to_string(Origin origin);
std::string_view to_string(PciePath path);

}  // namespace gpudibs
