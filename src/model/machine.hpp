#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "gpudibs/machine.hpp"
#include "gpudibs/status.hpp"

namespace gpudibs {

inline constexpr Names<Vendor, 3> vendor_names{"vendor", {"nvidia", "amd", "apple"}};
inline constexpr Names<ComputeMode, 3> compute_mode_names{"compute mode",
                                                          {"default", "exclusive", "prohibited"}};
inline constexpr Names<ProcessKind, 3> process_kind_names{"process type", {"compute", "graphics", "mixed"}};

inline constexpr Names<PciePath, 6> pcie_path_names{
    "PCIe path", {"board", "switch", "switches", "host-bridge", "numa-node", "system"}};

inline constexpr Names<ClaimKind, 3> claim_kind_names{"kind of claim", {"job", "hold", "process"}};

inline constexpr std::size_t max_devices = 1024;
inline constexpr std::string_view snapshot_format = "gpudibs-snapshot";
inline constexpr int snapshot_version = 1;

constexpr Bytes minus(Bytes amount, Bytes taken) {
  return amount > taken ? amount - taken : 0;
}

bool has_devices_of(const Machine& machine, Vendor vendor);

/// What can take a job: each GPU, or its slices if it has any.
std::vector<const Device*> candidates(const Machine& machine);
std::vector<Device*> candidates(Machine& machine);

/// The candidates inside the mask.
std::vector<const Device*> visible_candidates(const Machine& machine);

/// A sort key: discrete before integrated, and then NVIDIA, AMD, Apple. Of the GPUs at hand, only
/// those with the smallest key are ever used, since a program is built for one vendor and sized for its
/// real GPUs.
std::pair<bool, Vendor> precedence(const Device& device);

/// The visible candidates that come first by `precedence`.
std::vector<const Device*> leading_candidates(const Machine& machine);

/// What they have together, as far as the driver says.
Bytes memory_of(const std::vector<Process>& processes);

/// Layers that share a GPU between containers have let `used` wrap below zero, and `free` exceed the total.
/// Both are then unknown.
void forget_impossible_figures(Memory& memory);

/// What `cuda:0`, `cuda:1` and so on are, for the vendor that leads. Null stands for a gap.
std::vector<const Device*> by_ordinal(const Machine& machine);

/// Why an ordinal is not among those.
std::string why_no_ordinal(const Machine& machine);

/// Null if there is none.
template <class Gpu>
Gpu* at_ordinal(const std::vector<Gpu*>& gpus, long ordinal) {
  return ordinal >= 0 && ordinal < std::ssize(gpus) ? gpus[static_cast<std::size_t>(ordinal)] : nullptr;
}

/// Why a machine has no visible device.
std::string why_none_visible(const Machine& machine);

/// `GPU 3`, `GPU 3:1`.
std::string title(const Device& device);

/// The device's identity in shared state: its UUID or, if it has none, its address or its label.
std::string key_of(const Device& device);

/// Whether this is the name of an NVIDIA GPU that has no memory of its own. A missing reading alone is no
/// proof: lost GPUs and MIG parents have none either.
bool has_unified_name(const Device& device);

/// Whether this is the name of a Grace superchip's GPU, in whose memory Linux can cache files.
bool has_grace_name(const Device& device);

/// Whether nvidia-smi's table left out the end of the name.
bool has_cut_name(const Device& device);

/// 580 for driver 580.65.06.
std::optional<int> branch_of(const Driver& driver);

/// Whether one process can use several MIG slices, as it can from R570.
bool allows_several_slices(const Driver& driver);

/// Whether two devices are compute instances of one GPU instance, and so share their memory.
bool share_memory(const Device& first, const Device& second);

}  // namespace gpudibs
