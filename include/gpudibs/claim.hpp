#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/decision.hpp"
#include "gpudibs/probe.hpp"
#include "gpudibs/request.hpp"

namespace gpudibs {

/// GPUs that this process holds until the Claim is released or destroyed, or the process ends. A forked
/// child's copy releases nothing.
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

  void release();
  [[nodiscard]] bool released() const { return !held_; }

 private:
  class Held;
  friend Claim claim(const Request& request, std::optional<Seconds> timeout, const Options& options);
  Claim() = default;

  std::string id_;
  Decision decision_;
  Environment inherited_;
  std::unique_ptr<Held> held_;
};

/// Waits its turn and claims: whole, idle GPUs unless the request has `mem` or `per_gpu`. Throws
/// NoDeviceError at once if the machine can never meet the request, and WaitTimeout after `timeout`.
[[nodiscard]] Claim claim(const Request& request = {}, std::optional<Seconds> timeout = std::nullopt,
                          const Options& options = {});

/// A claim that outlives the caller, kept by a small process of its own.
struct Hold {
  std::string id;
  Decision decision;
};

/// Keeps GPUs for this user, whose own picks and claims then go there first.
Hold hold(const Request& request, Seconds during, std::optional<Seconds> timeout = std::nullopt,
          const Options& options = {});

/// Claims the GPUs that a process or its descendants use, until it ends. The request can narrow them down,
/// and give a size.
Hold hold_process(int pid, const Request& request = {}, const Options& options = {});

/// Ends one of this user's holds, named by its id or the start of it. Throws InputError if there is none.
void release(const std::string& id, const Options& options = {});

}  // namespace gpudibs
