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

/// GPUs that this process holds until the Claim is released or destroyed, or the process ends. A forked
/// child's copy releases nothing. Meanwhile the device policy resolves to its first GPU.
class Claim {
 public:
  Claim(Claim&& other) noexcept;
  Claim& operator=(Claim&& other) noexcept;
  ~Claim();

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const Decision& decision() const { return decision_; }

  /// Of the first GPU.
  [[nodiscard]] int ordinal() const;
  [[nodiscard]] std::string device() const;
  [[nodiscard]] std::vector<std::string> devices() const;

  /// The variables that hand these GPUs to a child process.
  [[nodiscard]] Environment environment(Naming naming = Naming::numbers_where_certain) const;

  /// What is promised on each GPU; absent for whole ones.
  [[nodiscard]] std::optional<Bytes> memory() const { return memory_; }

  /// Whether somebody needs these GPUs, or the time limit has passed. The program should then save its work,
  /// free its memory and release the claim.
  [[nodiscard]] bool should_yield() const;

  void release();
  [[nodiscard]] bool released() const;

 private:
  class Held;
  friend struct ClaimMaker;
  Claim() = default;

  std::string id_;
  Decision decision_;
  std::optional<Bytes> memory_;
  Environment variables_;  // besides the mask
  bool pinned_ = false;
  std::shared_ptr<Held> held_;
};

/// Waits its turn and claims: whole, idle GPUs unless the request has `mem` or `per_gpu`. Throws
/// NoDeviceError at once if the machine can never meet the request, and WaitTimeout after `timeout`.
[[nodiscard]] Claim claim(const Request& request = {}, std::optional<Seconds> timeout = std::nullopt,
                          const Options& options = {}, const Terms& terms = {});

/// A claim that outlives the caller, kept by a small process of its own.
struct Hold {
  std::string id;
  Decision decision;
};

/// Keeps GPUs for this user, whose own picks and claims then go there first.
Hold hold(const Request& request, Seconds during, std::optional<Seconds> timeout = std::nullopt,
          const Options& options = {}, const Terms& terms = {});

/// Claims the GPUs that a process or its descendants use, until it ends. The request can narrow them down,
/// and give a size.
Hold hold_process(int pid, const Request& request = {}, const Options& options = {}, const Terms& terms = {});

/// Ends one of this user's holds, named by its id or the start of it. Throws InputError if there is none.
void release(const std::string& id, const Options& options = {});

/// Makes such a hold last so much longer. Returns its new end.
Time extend(const std::string& id, Seconds by, const Options& options = {});

}  // namespace gpudibs
