#pragma once

#include <optional>

#include "claims/record.hpp"

// When a record stops counting although its process lives.
namespace gpudibs::claims {

/// A waiter refreshes its records this often. One that has stopped doing so, as after Ctrl-Z, is passed.
inline constexpr Seconds heartbeat{2};

/// A detached waiter meets no Ctrl-Z, and there may be a thousand. Its ticket is refreshed so many times more
/// seldom, and lasts as much longer.
inline constexpr int detached_slowness = 5;

/// How long a killed job may take to end, and the driver then to free its memory.
inline constexpr Seconds time_to_die{15};

/// How long a record counts after it was last refreshed. A claim has no such limit: a stopped job keeps its
/// GPU.
constexpr std::optional<Seconds> lifetime_of(RecordKind kind) {
  if (kind == RecordKind::claim) return std::nullopt;
  return Seconds(kind == RecordKind::hint ? 60 : 7);
}

inline bool has_expired(RecordKind kind, const Record& record, Seconds now) {
  std::optional<Seconds> lifetime = lifetime_of(kind);
  if (lifetime && kind == RecordKind::ticket && record.detached) *lifetime *= detached_slowness;
  return (lifetime && now - record.refreshed.value_or(record.since) > *lifetime) ||
         (record.until && *record.until <= now);
}

}  // namespace gpudibs::claims
