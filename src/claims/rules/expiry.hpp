#pragma once

#include <optional>

#include "claims/record.hpp"

// When a record stops counting, although the process that published it is still alive.
namespace gpudibs::claims {

/// How often a waiter renews its records. One that stops doing so, as after Ctrl-Z, loses its turn.
inline constexpr Seconds heartbeat{2};

/// A background waiter renews its ticket this many times less often, and the ticket lasts this many times
/// longer. Such waiters can't get Ctrl-Z, and there may be a thousand of them.
inline constexpr int detached_slowness = 5;

/// How long a killed job may take to end, and the driver then to free its memory.
inline constexpr Seconds time_to_die{15};

/// How long a record counts after its last renewal. Claims have no limit, so a paused job keeps its GPU.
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
