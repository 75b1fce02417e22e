#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/decision.hpp"
#include "gpudibs/probe.hpp"
#include "gpudibs/request.hpp"
#include "gpudibs/terms.hpp"

namespace gpudibs {

/// Switches that change how `claim` behaves.
struct ClaimMode {
  /// If no GPU can be claimed, or none before the timeout, return a Claim whose device is `cpu` instead of
  /// throwing. Its `decision()` then has a warning.
  bool fallback = false;
  /// Number the claimed GPUs from `cuda:0`, for a caller that will put `Claim::environment` into its own
  /// environment. `claim` throws Error if CUDA has already started in this process, since CUDA would ignore
  /// the new CUDA_VISIBLE_DEVICES.
  bool pin = false;
};

/// GPUs that this process holds until the Claim is released or destroyed, or the process ends. While a Claim
/// lasts, `resolve_device` chooses its first GPU. A forked child's copy releases nothing.
class Claim {
 public:
  Claim(Claim&& other) noexcept;
  Claim& operator=(Claim&& other) noexcept;
  ~Claim();

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const Decision& decision() const { return decision_; }

  /// The N of `cuda:N` for the first claimed GPU.
  [[nodiscard]] int ordinal() const;
  [[nodiscard]] std::string device() const;
  [[nodiscard]] std::vector<std::string> devices() const;

  /// The environment variables that hand the claimed GPUs to a child process.
  [[nodiscard]] Environment environment(Naming naming = Naming::numbers_where_certain) const;

  /// The memory claimed on each GPU; absent if the GPUs are claimed whole.
  [[nodiscard]] std::optional<Bytes> memory() const { return memory_; }

  /// Whether another job needs the claimed GPUs, or the time limit has passed. If so, the program should save
  /// its work, free its GPU memory and release the claim.
  [[nodiscard]] bool should_yield() const;

  void release();
  [[nodiscard]] bool released() const;

 private:
  class Held;
  friend Claim claim(const Request& request, std::optional<Seconds> timeout, const Options& options,
                     const Terms& terms, ClaimMode mode);
  Claim() = default;

  std::string id_;
  Decision decision_;
  std::optional<Bytes> memory_;
  // GPUDIBS_CLAIM and the other environment variables for a child process, except those that select its GPUs,
  // such as CUDA_VISIBLE_DEVICES.
  Environment variables_;
  bool pinned_ = false;
  std::shared_ptr<Held> held_;
};

/// Waits in the queue, and claims GPUs: whole, idle ones unless the request has `mem` or `per_gpu`. Throws
/// NoDeviceError at once if the machine can never meet the request, and WaitTimeout after `timeout`.
[[nodiscard]] Claim claim(const Request& request = {}, std::optional<Seconds> timeout = std::nullopt,
                          const Options& options = {}, const Terms& terms = {}, ClaimMode mode = {});

/// A reservation of GPUs that outlives the caller, since a small background process holds the claim.
struct Hold {
  std::string id;
  Decision decision;
};

/// Keeps GPUs for the current user for a set time. That user's picks and claims prefer the held GPUs.
Hold hold(const Request& request, Seconds during, std::optional<Seconds> timeout = std::nullopt,
          const Options& options = {}, const Terms& terms = {});

/// Claims the GPUs that a running process or its descendants use, until the process ends. The request can
/// narrow the choice of GPUs, and give the memory to claim on each.
Hold hold_process(int pid, const Request& request = {}, const Options& options = {}, const Terms& terms = {});

/// Ends a hold of the current user, named by its id or a prefix of the id. Throws InputError if there is
/// none.
void release(const std::string& id, const Options& options = {});

/// Makes a hold of the current user last longer, and returns its new end. The id can be a prefix.
Time extend(const std::string& id, Seconds by, const Options& options = {});

}  // namespace gpudibs
