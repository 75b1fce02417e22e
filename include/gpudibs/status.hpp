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
  job,      ///< a claim made by `run`, `claim`, a background job or a sweep
  hold,     ///< GPUs reserved for a user for a set time, by `hold`
  process,  ///< a claim on the GPUs of a process that was already running, by `hold --pid`
};

/// Who is behind a claim or a place in the queue.
struct Owner {
  std::string user{};
  std::string command{};
  std::optional<int> pid{};  ///< absent if the process can't be seen from this container
  std::optional<std::string> label{};
};

struct HeldGpu {
  std::optional<int> index{};  ///< absent if this process does not see the GPU
  std::optional<Slice> slice{};
  std::optional<std::string> uuid{};
  std::optional<Bytes> memory{};  ///< the memory claimed on this GPU; absent if it is claimed whole
  /// On a shared GPU, the processes that run under the claim. Absent if that can't be told.
  std::optional<std::vector<int>> pids{};
  /// On a shared GPU, the memory that processes with no claim were using when this claim was granted.
  Bytes outsiders = 0;
};

struct ClaimStatus {
  std::string id{};
  ClaimKind kind = ClaimKind::job;
  Owner owner{};
  std::vector<HeldGpu> gpus{};
  std::optional<std::string> parent{};  ///< the id of the claim inside which this one was made
  Time since{};
  std::optional<Time> until{};   ///< when a timed reservation ends, or a job reaches its time limit
  std::optional<int> per_gpu{};  ///< K, if the claim is for 1/K of each GPU (`--per-gpu K`)
  bool yields = false;
  std::optional<Time> idle_since{};  ///< set once the claimed GPUs have shown no work for an hour
};

struct WaiterStatus {
  Owner owner{};
  int count = 1;
  std::string wants{};  ///< the request, in words
  Time since{};
  bool yields = false;
  /// GPUs set aside for this waiting request, so that requests behind it in the queue can't take them.
  std::vector<HeldGpu> kept{};
  /// Why GPUs are or aren't set aside for this request. Empty while another request of the same user is ahead
  /// of it in the queue.
  std::string reason{};
  /// The time by which the request should start, if time limits, holds or a sweep's history tell.
  std::optional<Time> starts_by{};
};

/// All that `gpudibs status` shows.
struct Status {
  Machine machine{};
  std::vector<ClaimStatus> claims{};  ///< oldest first
  std::vector<WaiterStatus> queue{};  ///< the waiting requests, with the next to get GPUs first
  Decision next_pick{};               ///< what `gpudibs pick` with no options would choose now
  Time time{};                        ///< when the readings were taken
  std::optional<std::string> host{};  ///< absent if the status comes from a file that names no host
};

Status status(const Options& options = {});

struct HostStatus {
  std::string name{};
  std::optional<Status> status{};
  std::string error{};  ///< why the host gave no status
};

/// Gets the status of other hosts, in parallel, through the user's own `ssh`. It changes nothing on them, and
/// never asks for a password.
std::vector<HostStatus> status_of_hosts(const std::vector<std::string>& names, Seconds timeout = Seconds(10));

/// A status as Prometheus metrics, in the format of node_exporter's text file collector.
std::string to_prometheus(const Status& status);

/// The time until a request should start, rounded up to minutes, as in `within 1h 05m`.
std::string describe_wait(Seconds wait);

std::string_view to_string(ClaimKind kind);

}  // namespace gpudibs
