#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "gpudibs/machine.hpp"
#include "gpudibs/status.hpp"

namespace gpudibs {

inline constexpr std::size_t max_devices = 1024;
inline constexpr std::string_view snapshot_format = "gpudibs-snapshot";
inline constexpr int snapshot_version = 1;

constexpr Bytes minus(Bytes amount, Bytes taken) {
  return amount > taken ? amount - taken : 0;
}

bool has_devices_of(const Machine& machine, Vendor vendor);

/// The devices that can take a job: each GPU, or its MIG slices if it has any.
std::vector<const Device*> candidates(const Machine& machine);
std::vector<Device*> candidates(Machine& machine);

/// The GPUs and MIG slices that can take a job, less those that CUDA_VISIBLE_DEVICES or the like hides.
std::vector<const Device*> visible_candidates(const Machine& machine);

/// A sort key that puts discrete GPUs before integrated ones, and then the vendors in the order of `Vendor`.
/// Only the GPUs with the smallest key are used, since a program is built for one vendor and sized for a
/// discrete GPU.
std::pair<bool, Vendor> precedence(const Device& device);

/// The visible devices that rank first by `precedence`: discrete before integrated, then by vendor.
std::vector<const Device*> leading_candidates(const Machine& machine);

/// The total GPU memory of these processes. A process whose memory is unknown counts as 0.
Bytes memory_of(const std::vector<Process>& processes);

/// Makes `used` and `free` unknown if `used` has wrapped below zero or `free` exceeds the total. Software
/// that shares a GPU between containers has reported both.
void forget_impossible_figures(Memory& memory);

/// The visible devices of the vendor that ranks first by `precedence`, with `cuda:N` at position N. A
/// position that has no device is null.
std::vector<const Device*> by_ordinal(const Machine& machine);
std::vector<const Device*> by_ordinal(const Machine& machine, Vendor vendor);

/// Explains, for an error message, why the `cuda:N` that was asked for does not exist for this process.
std::string why_no_ordinal(const Machine& machine);

/// The GPU at position `ordinal`, or null if the ordinal is out of range.
template <class Gpu>
Gpu* at_ordinal(const std::vector<Gpu*>& gpus, long ordinal) {
  return ordinal >= 0 && ordinal < std::ssize(gpus) ? gpus[static_cast<std::size_t>(ordinal)] : nullptr;
}

/// Why a machine has no visible device.
std::string why_none_visible(const Machine& machine);

/// A device's name in messages: `GPU 3`, or `GPU 3:1` for a MIG slice.
std::string title(const Device& device);

/// The text that identifies a device in claim files: its UUID, or else its PCI address, or else its index.
std::string key_of(const Device& device);

/// Whether the device's name is that of an NVIDIA GPU with no memory of its own. A missing memory reading
/// would not prove that, since lost GPUs and GPUs in MIG mode have none either.
bool has_unified_name(const Device& device);

/// Whether the device's name is that of a Grace superchip's GPU, in whose memory Linux can cache files.
bool has_grace_name(const Device& device);

/// Whether the device's name was cut short by nvidia-smi's table, and so ends with `...`.
bool has_cut_name(const Device& device);

/// Whether the driver lets one process use several MIG slices, as it does from version 570.
bool allows_several_slices(const Driver& driver);

/// The GPU's MIG slice that has these ids. Null if it has none.
Device* find_slice(Device& gpu, std::optional<int> gpu_instance, std::optional<int> compute_instance);

/// Whether two devices are compute instances of one GPU instance, and so share their memory.
bool share_memory(const Device& first, const Device& second);

}  // namespace gpudibs
