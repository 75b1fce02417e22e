#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "claims/record.hpp"

// A record as the text of its file. docs/formats.md has the format.
namespace gpudibs::claims {

inline constexpr std::size_t record_limit = 256_KiB;

std::string to_text(const Record& record);

/// The line to append to a record so that it ends when `process` does.
std::string process_line(const ProcessId& process);

/// The lines to append to a hold's record to move its end to `until`.
std::string until_lines(Seconds until);

/// The line to append to a claim's file to say that it is idle since `since`, or busy again if that is empty.
std::string idle_line(std::optional<Seconds> since);

/// The line that says when a record was last renewed. Its length is fixed, so it can be overwritten in place.
std::string refreshed_line(Seconds now);

/// Parses a record's file; nothing if it is incomplete. A record of an unknown version is taken to reserve
/// the whole of each GPU that it names.
std::optional<Record> parse_record(std::string_view content);

}  // namespace gpudibs::claims
