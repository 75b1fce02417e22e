#pragma once

#include <optional>

#include "claims/record.hpp"

// When a file in the claims folder, such as a waiting request, expires although its process is still alive.
namespace gpudibs::claims {

/// How often a waiting process renews its request's files. If it stops, as after Ctrl-Z, it loses its turn.
inline constexpr Seconds heartbeat{2};

/// A waiting background job renews its queue entry this many times less often than `heartbeat`, and the entry
/// lasts this many times longer. Such jobs can't get Ctrl-Z, and there may be a thousand of them.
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
