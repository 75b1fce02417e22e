#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/status.hpp"
#include "model/process.hpp"

// The records that processes publish as files in the claims folder: claims on GPUs, and waiting requests.
// docs/architecture.md has the protocol. Times in a record are the machine's uptime, so that setting the
// clock changes no order and no lifetime.
namespace gpudibs::claims {

/// A whole GPU, in the thousandths in which shares of a GPU are counted.
inline constexpr int whole_gpu = 1000;

enum class RecordKind : std::uint8_t {
  claim,
  ticket,  ///< a waiting request's place in its user's queue
  head,    ///< a waiting request whose turn has come to compete for GPUs; lists those that it could get
  hint,    ///< says that `auto_cuda` has just chosen some GPUs for a process
};

/// The part of one GPU that a claim holds, or that a waiter wants.
struct Share {
  std::string gpu;                ///< the GPU's identity, as `key_of` gives it
  std::optional<Bytes> memory{};  ///< the bytes set aside for the claim; absent if it holds the whole GPU
  Bytes outsiders = 0;            ///< the memory that unclaimed processes used when the claim was granted
  int thousandths = whole_gpu;    ///< the size in thousandths of a GPU, for quotas and the queue's order
  /// In a request that waits for part of a GPU: the most memory that other claims may hold there, if the
  /// request is still to fit.
  std::optional<Bytes> spare{};

  /// The claim's processes on this GPU, if known. `trace_processes` sets them, and they are not stored.
  std::optional<std::vector<int>> pids{};

  [[nodiscard]] bool has_process(const Process& process) const;

  bool operator==(const Share&) const = default;
};

/// A period in which a waiter can't compete, since the driver fails or the machine can't meet its request.
struct Outage {
  std::string message{};  ///< what the waiter waits for, and why
  Seconds since{};

  bool operator==(const Outage&) const = default;
};

/// When a GPU should have room for a waiting request, by the ends of the claims that are on it.
struct Opening {
  std::string gpu{};
  Seconds time{};  ///< 0 if no claim is in the way that won't give way

  bool operator==(const Opening&) const = default;
};

struct Record {
  std::string id{};  ///< assigned when the record is published
  std::vector<Share> gpus{};
  ClaimKind kind = ClaimKind::job;
  std::string user{};  ///< a uid, or GPUDIBS_USER
  std::string command{};
  std::string label{};
  std::string parent{};                ///< the id of the enclosing job's claim; empty if there is none
  std::optional<ProcessId> process{};  ///< when the process named here ends, so does the record
  Seconds since{};
  std::optional<Seconds> until{};
  std::optional<Seconds> refreshed{};
  int per_gpu = 0;
  std::optional<int> port{};  ///< the port for the job's torchrun, if not torchrun's default

  // What ends a claim early, copied from `Terms`. A claim that yields gives way to waiting requests.
  bool yields = false;
  Seconds grace{};
  std::optional<Seconds> deadline{};  ///< when the job's time limit runs out
  std::optional<Seconds> idle_limit{};
  /// How long the claim should last at most: by its time limit, its length as a hold, or a sweep's history.
  std::optional<Seconds> length{};

  // The next fields serve the usage log and the warning about idle claims.
  std::string usage_log{};  ///< the folder of the site's usage log; empty if there is none
  Seconds waited{};
  /// When the claim's GPUs last showed work; set only once they have been idle for `long_idle`.
  std::optional<Seconds> idle_since{};

  // The next fields are set only in the records of a request that is still waiting.
  int count = 0;          ///< the fewest GPUs that the request needs
  std::string wants{};    ///< the request, in words
  bool detached = false;  ///< the waiter runs in the background, with no terminal
  /// In a `RecordKind::head`: the id of the same request's entry in its queue.
  std::string ticket{};
  /// The waiter competes for GPUs although an earlier, different request of its user still waits.
  bool passing = false;
  std::vector<std::string> evicts{};  ///< the ids of the yielding claims that the waiter asks to end
  /// The ids of the claims that the waiting process or its ancestors hold, which can't end while it waits.
  std::vector<std::string> holds{};
  /// The ids of claims whose holders are themselves waiting, if those claims are enough to block this
  /// request. Used with `holds` to detect deadlocks.
  std::vector<std::string> awaits{};
  std::optional<Outage> outage{};
  std::vector<Opening> openings{};  ///< in a `RecordKind::head`; GPUs that have no known opening are left out

  // The remaining fields are filled in on reading, and are not stored.
  std::string user_name{};  ///< the name to show for `user`
  std::string queue{};      ///< for a request in a listing of all waiters: names the queue that it waits in
  /// For a claim loaded from a saved `gpudibs status`: when the status was saved.
  std::optional<Seconds> saved_at{};
  /// The claim's file is missing, so this record was rebuilt from the partial copy that its holder keeps in
  /// file locks; see witness.hpp.
  bool from_witness = false;

  [[nodiscard]] const Share* share_of(std::string_view gpu) const;

  /// The smallest amount of memory that the claim has on any of its GPUs; absent if it holds a whole GPU.
  [[nodiscard]] std::optional<Bytes> least_memory() const;

  bool operator==(const Record&) const = default;
};

using Records = std::vector<Record>;

/// The record with this id, or null. An empty id matches no record.
const Record* find_record(const Records& records, std::string_view id);

/// The claim with this id, and every claim that encloses it, directly or not.
std::set<const Record*> enclosing_claims(std::string_view id, const Records& claims);

/// Names a record's holder in a message, as in `alice (python train.py)`.
std::string holder_label(const Record& record);

/// A command as other users see it: its program and script, and no other word, since those can hold secrets.
std::string command_label(const std::vector<std::string>& command);

}  // namespace gpudibs::claims
