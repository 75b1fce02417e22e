#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "gpudibs/decision.hpp"

namespace gpudibs {

/// The claims on one GPU, summed up from one requester's point of view.
struct GpuClaims {
  std::vector<std::string> holders{};  ///< the holders of the claims that the requester must respect
  bool exclusive = false;              ///< another claim holds the whole GPU
  double fractions = 0;                ///< the sum of 1/K over the claims made with --per-gpu K
  Bytes promised = 0;
  /// Memory that claims have reserved, but that does not show as used yet.
  Bytes unallocated = 0;
  Bytes outsiders = 0;                    ///< memory used by work that has no claim
  std::optional<std::string> kept_for{};  ///< who is ahead in the queue and has this GPU held idle, and why

  bool enclosing = false;  ///< the requester runs inside a job that has claimed this GPU
  /// The memory reserved by the job that the requester runs inside; absent if that job has the whole GPU.
  std::optional<Bytes> budget{};

  // The remaining fields affect only the GPU's rank, and not whether it fits.
  bool ours = false;           ///< the requester's own hold or claim is on the GPU
  bool other_own_job = false;  ///< another job of the requester's user holds the whole GPU
  Bytes discount = 0;          ///< memory reserved by the same user's other jobs; only for `auto_cuda`
  int hints = 0;               ///< the GPU's recent picks by `auto_cuda`, plus the user's own jobs on it
};

/// The claims on each GPU, by the GPU's `key_of`.
using ClaimsByGpu = std::map<std::string, GpuClaims>;

/// A function that says why the job's compiled code can't run on a device, or nothing if it can.
using BinaryFilter = std::function<std::optional<std::string>(const Machine&, const Device&)>;

/// The inputs of a choice of GPUs, other than the machine and the request.
struct SelectContext {
  /// The caller's pid; its own CUDA context does not make a GPU in exclusive compute mode count as taken.
  std::optional<int> self{};
  bool for_this_process = false;  ///< the caller will use the GPU itself, so it needs a CUDA ordinal
  std::vector<int> excluded_ordinals{};
  std::function<bool(const Device&, const Device&)> before{};  ///< the caller's own sort order
  BinaryFilter why_binary_fails{};
  ClaimsByGpu by_gpu{};
  bool inside_job = false;  ///< the requester runs inside a job, and gets only that job's GPUs
  bool for_claim = false;

  GpuClaims unclaimed{};  ///< what `on` returns for a GPU that is not in `by_gpu`

  [[nodiscard]] const GpuClaims& on(const Device& device) const;
};

Decision select(const Machine& machine, const Request& request, const SelectContext& context);

}  // namespace gpudibs
