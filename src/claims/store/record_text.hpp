#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "claims/record.hpp"

// A record as the text of its file. docs/formats.md has the format.
namespace gpudibs::claims {

inline constexpr std::size_t record_limit = 256_KiB;

std::string to_text(const Record& record);

/// The line that can be appended to a record to give it a process.
std::string process_line(const ProcessId& process);

/// The lines that can be appended to a hold to give it another end.
std::string until_lines(Seconds until);

/// Likewise, to say that it has long been idle, or is so no longer.
std::string idle_line(std::optional<Seconds> since);

/// The last line of a record that must be refreshed. It has one length, so it can be overwritten.
std::string refreshed_line(Seconds now);

/// Nothing if the text is not an intact record. One of an unknown version holds its GPUs whole.
std::optional<Record> parse_record(std::string_view content);

}  // namespace gpudibs::claims
