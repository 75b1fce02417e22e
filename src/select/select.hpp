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
  Bytes unallocated = 0;                  ///< the part of `promised` that does not show as used yet
  Bytes outsiders = 0;                    ///< memory used by work that has no claim
  std::optional<std::string> kept_for{};  ///< the earlier waiter for which the GPU is kept idle, and why

  bool enclosing = false;         ///< the requester runs inside a job that has claimed this GPU
  std::optional<Bytes> budget{};  ///< the memory promised to the enclosing job, if it shares the GPU

  // The remaining fields affect only the GPU's rank, and not whether it fits.
  bool ours = false;           ///< the requester's own hold or claim is on the GPU
  bool other_own_job = false;  ///< another job of the requester's user holds the whole GPU
  Bytes discount = 0;          ///< memory promised to other jobs of the requester's user
  int hints = 0;               ///< the GPU's recent picks by `auto_cuda`, plus the user's own jobs on it
};

/// The claims on each GPU, by the GPU's `key_of`.
using ClaimsByGpu = std::map<std::string, GpuClaims>;

/// A function that says why the job's compiled code can't run on a device, or nothing if it can.
using BinaryFilter = std::function<std::optional<std::string>(const Machine&, const Device&)>;

/// The inputs of a choice of GPUs, other than the machine and the request.
struct SelectContext {
  std::optional<int> self{};      ///< the caller's pid, whose own context does not block an exclusive GPU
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
