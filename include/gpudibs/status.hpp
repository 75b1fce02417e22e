#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/decision.hpp"
#include "gpudibs/machine.hpp"
#include "gpudibs/probe.hpp"

namespace gpudibs {

enum class ClaimKind : std::uint8_t {
  job,      ///< from `run`, `claim` or a sweep
  hold,     ///< kept for a user, for a time
  process,  ///< a hold on the GPUs of a process that already ran
};

/// Who is behind a claim or a place in the queue.
struct Owner {
  std::string user{};
  std::string command{};
  std::optional<int> pid{};  ///< absent if it has none in this container
  std::optional<std::string> label{};
};

struct HeldGpu {
  std::optional<int> index{};  ///< absent if this process does not see the GPU
  std::optional<Slice> slice{};
  std::optional<std::string> uuid{};
  std::optional<Bytes> memory{};  ///< the promise; absent for the whole GPU
  /// For a promise: the GPU's processes that run under the claim. Absent if that can't be told.
  std::optional<std::vector<int>> pids{};
  Bytes outsiders = 0;  ///< for a promise: the memory that unclaimed work used when it was granted
};

struct ClaimStatus {
  std::string id{};
  ClaimKind kind = ClaimKind::job;
  Owner owner{};
  std::vector<HeldGpu> gpus{};
  std::optional<std::string> parent{};  ///< the claim that it is nested in
  Time since{};
  std::optional<Time> until{};   ///< the end of a hold, or a job's time limit
  std::optional<int> per_gpu{};  ///< K, if it was made with `per_gpu`
  bool yields = false;
  std::optional<Time> idle_since{};  ///< once its GPUs have shown no work for an hour
};

struct WaiterStatus {
  Owner owner{};
  int count = 1;
  std::string wants{};  ///< the request, in words
  Time since{};
  bool yields = false;
  std::vector<HeldGpu> kept{};  ///< the GPUs on which nobody behind it may start
  std::string reason{};  ///< why those are kept, or why none are; empty while it stands behind its user's own
};

/// All that `gpudibs status` shows.
struct Status {
  Machine machine{};
  std::vector<ClaimStatus> claims{};  ///< oldest first
  std::vector<WaiterStatus> queue{};  ///< in the order in which they stand now
  Decision next_pick{};               ///< what a plain `pick` would take
  Time time{};                        ///< when this was so
  std::optional<std::string> host{};  ///< absent for a saved machine that does not say
};

Status status(const Options& options = {});

struct HostStatus {
  std::string name{};
  std::optional<Status> status{};
  std::string error{};  ///< why there is none
};

/// Asks these hosts, all at once, through the user's own `ssh`. It changes nothing there, and never asks for
/// a password.
std::vector<HostStatus> status_of_hosts(const std::vector<std::string>& names, Seconds timeout = Seconds(10));

/// As node_exporter's text file collector reads it.
std::string to_prometheus(const Status& status);

std::string_view to_string(ClaimKind kind);

}  // namespace gpudibs
