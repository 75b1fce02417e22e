#pragma once

#include <optional>
#include <string>

#include "jobs/journal.hpp"

// A local job has a file in the folder's `running`, from before it starts until its end is in the journal.
// The supervisor and the job keep it locked, which tells that they live. It has room for the end's entry, so
// that a full disk can't lose that.
namespace gpudibs::jobs {

std::string attempt_path(const std::string& folder, const JournalEntry& entry);

/// Locked, and with that room. Throws Error.
platform::File create_attempt_file(const std::string& path);

void save_end(const platform::File& attempt, const JournalEntry& end);

/// The end of the attempt that began with `start`, if it was saved.
std::optional<JournalEntry> saved_end(const platform::File& attempt, const JournalEntry& start);

}  // namespace gpudibs::jobs
