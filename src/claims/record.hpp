#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/status.hpp"
#include "model/process.hpp"

// What processes tell each other through the claims folder. docs/architecture.md has the protocol. Every
// moment is a machine's uptime, so that setting the time of day changes no order and no lifetime.
namespace gpudibs::claims {

/// In thousandths of a GPU.
inline constexpr int whole_gpu = 1000;

enum class RecordKind : std::uint8_t {
  claim,
  ticket,  ///< a waiter's place in its user's queue
  head,    ///< a waiter that competes for GPUs, with those that it waits for
  hint,    ///< `auto_cuda` has just sent a process to these GPUs
};

/// A record's part of one GPU.
struct Share {
  std::string gpu;                ///< its `key_of`
  std::optional<Bytes> memory{};  ///< the promise; absent for the whole GPU
  Bytes outsiders = 0;            ///< what work without a claim was using at the grant
  int thousandths = whole_gpu;    ///< how much of the GPU it is, for the order between users
  std::optional<Bytes> spare{};   ///< for a head that would share the GPU: what others may hold beside it

  /// The GPU's processes that run under the claim, if that is known. It is not stored: see `trace_processes`.
  std::optional<std::vector<int>> pids{};

  [[nodiscard]] bool has_process(const Process& process) const;

  bool operator==(const Share&) const = default;
};

struct Record {
  std::string id{};  ///< given by the store
  std::vector<Share> gpus{};
  ClaimKind kind = ClaimKind::job;
  std::string user{};  ///< a uid, or GPUDIBS_USER
  std::string command{};
  std::string label{};
  std::string parent{};                ///< the id of the claim that it is nested in
  std::optional<ProcessId> process{};  ///< the record ends with it
  Seconds since{};
  std::optional<Seconds> until{};
  std::optional<Seconds> refreshed{};
  int per_gpu = 0;
  std::optional<int> port{};  ///< the one that its job's torchrun uses, if not the default

  // From a claim's Terms.
  bool yields = false;
  Seconds grace{};
  std::optional<Seconds> deadline{};  ///< when its job is asked to stop
  std::optional<Seconds> idle_limit{};

  // For whoever keeps a claim, and from them.
  std::string usage_log{};  ///< the site's folder
  Seconds waited{};
  std::optional<Seconds> idle_since{};  ///< set once it has long been idle

  // For a waiter.
  int count = 0;                      ///< how many GPUs it needs
  std::string wants{};                ///< its request, in words
  bool detached = false;              ///< it has no terminal
  std::string ticket{};               ///< the id of a head's ticket
  bool passing = false;               ///< an earlier request of its queue still waits
  std::vector<std::string> evicts{};  ///< the ids of the yielding claims that it asks to end

  // None of these is stored.
  std::string user_name{};            ///< `user` as people know it
  std::optional<Seconds> saved_at{};  ///< for a claim from a saved status, which does not age

  [[nodiscard]] const Share* share_of(std::string_view gpu) const;

  /// The smallest of its promises; absent for whole GPUs.
  [[nodiscard]] std::optional<Bytes> least_memory() const;

  bool operator==(const Record&) const = default;
};

using Records = std::vector<Record>;

/// Null if there is none.
const Record* find_record(const Records& records, std::string_view id);

/// The claim with this id, the one that it is nested in, and so on.
std::set<const Record*> enclosing_claims(std::string_view id, const Records& claims);

/// `alice (python train.py)`.
std::string holder_label(const Record& record);

/// A command as other users are shown it: the program and its script, and no options, which can hold secrets.
std::string command_label(const std::vector<std::string>& command);

}  // namespace gpudibs::claims
