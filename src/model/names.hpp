#pragma once

#include "base/names.hpp"
#include "gpudibs/check.hpp"
#include "gpudibs/doctor.hpp"
#include "gpudibs/features.hpp"
#include "gpudibs/status.hpp"
#include "gpudibs/sweep.hpp"

// How JSON, Python and `to_string` spell the values of each public enum.
namespace gpudibs {

template <>
inline constexpr Names<Vendor, 4> names_of<Vendor>{"vendor", {"nvidia", "amd", "apple", "intel"}};
template <>
inline constexpr Names<ComputeMode, 3> names_of<ComputeMode>{"compute mode",
                                                             {"default", "exclusive", "prohibited"}};
template <>
inline constexpr Names<ProcessKind, 3> names_of<ProcessKind>{"process type",
                                                             {"compute", "graphics", "mixed"}};
template <>
inline constexpr Names<PciePath, 6> names_of<PciePath>{
    "PCIe path", {"board", "switch", "switches", "host-bridge", "numa-node", "system"}};
template <>
inline constexpr Names<Origin, 3> names_of<Origin>{"origin", {"live", "saved", "demo"}};
template <>
inline constexpr Names<ClaimKind, 3> names_of<ClaimKind>{"kind of claim", {"job", "hold", "process"}};
template <>
inline constexpr Names<Reason, 16> names_of<Reason>{
    "reason",
    {"hidden", "excluded", "faulty", "unavailable", "claimed", "busy", "memory", "power", "utilization",
     "temperature", "capability", "name", "vendor", "topology", "binary", "outranked"}};
template <>
inline constexpr Names<JobState, 6> names_of<JobState>{
    "state", {"waiting", "running", "done", "failed", "interrupted", "cancelled"}};
template <>
inline constexpr Names<CauseKind, 9> names_of<CauseKind>{
    "cause",
    {"gpu_memory", "gpu_memory_shared", "host_memory", "signal", "gpu_fault", "time_limit", "exception",
     "other", "escape"}};
template <>
inline constexpr Names<CodeState, 3> names_of<CodeState>{"state of the code",
                                                         {"current", "other", "unknown"}};
template <>
inline constexpr Names<Fit, 7> names_of<Fit>{
    "verdict", {"native", "jit", "partial", "wont-run", "no-gpu-code", "unknown", "wont-load"}};
template <>
inline constexpr Names<LoadVerdict, 3> names_of<LoadVerdict>{"verdict",
                                                             {"loads", "wont-load", "not-checked"}};
template <>
inline constexpr Names<ImageKind, 3> names_of<ImageKind>{"kind of image", {"cubin", "ptx", "lto"}};
template <>
inline constexpr Names<Placing, 3> names_of<Placing>{"placing", {"fatbin", "prelink", "elsewhere"}};
template <>
inline constexpr Names<FeatureState, 3> names_of<FeatureState>{"state", {"on", "off", "unknown"}};
template <>
inline constexpr Names<Severity, 4> names_of<Severity>{"severity", {"ok", "note", "warning", "error"}};

}  // namespace gpudibs
