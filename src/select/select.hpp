#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "gpudibs/decision.hpp"

namespace gpudibs {

/// What claims mean for one GPU, as the requester must count them.
struct GpuClaims {
  std::vector<std::string> holders{};  ///< of the claims that the requester must respect
  bool exclusive = false;              ///< one of those takes the whole GPU
  double fractions = 0;                ///< the sum of 1/K over those made with --per-gpu K
  Bytes promised = 0;
  Bytes unallocated = 0;                  ///< the part of `promised` that does not show as used yet
  Bytes outsiders = 0;                    ///< memory used by work that has no claim
  std::optional<std::string> kept_for{};  ///< a waiter that is ahead in the queue, and why

  bool enclosing = false;         ///< the requester runs inside a job that holds it
  std::optional<Bytes> budget{};  ///< that job's promise, if it shares the GPU

  // These only affect the rank.
  bool ours = false;           ///< held for the requester
  bool other_own_job = false;  ///< all of it is held by another job of the requester's user
  Bytes discount = 0;          ///< promised to such jobs
  int hints = 0;               ///< recent picks of it by `auto_cuda`, and the user's own jobs on it
};

/// By `key_of`.
using ClaimsByGpu = std::map<std::string, GpuClaims>;

/// Why the job's code can't run on a device, if it can't.
using BinaryFilter = std::function<std::optional<std::string>(const Machine&, const Device&)>;

/// What bears on a choice besides the machine and the request.
struct SelectContext {
  std::optional<int> self{};      ///< a pid whose own context does not make a GPU unavailable
  bool for_this_process = false;  ///< only devices with an ordinal will do
  std::vector<int> excluded_ordinals{};
  std::function<bool(const Device&, const Device&)> before{};  ///< the caller's own ranking
  BinaryFilter why_binary_fails{};
  ClaimsByGpu by_gpu{};
  bool inside_job = false;  ///< only the enclosing job's GPUs will do
  bool for_claim = false;

  GpuClaims unclaimed{};  ///< what `on` gives for a GPU with no entry

  [[nodiscard]] const GpuClaims& on(const Device& device) const;
};

Decision select(const Machine& machine, const Request& request, const SelectContext& context);

}  // namespace gpudibs
