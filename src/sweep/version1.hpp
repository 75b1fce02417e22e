#pragma once

#include <optional>
#include <string_view>

#include "sweep/history.hpp"

// Folders that releases 0.1 and 0.2 wrote. They have no lists, places or code, and a line for each job's
// start.
namespace gpudibs::sweeps {

/// A line of the journal, given from its checksum on.
std::optional<JournalEntry> parse_entry_of_version_1(std::string_view line);

/// The end of a job that has only its start in the journal. Nothing while it still runs.
std::optional<JournalEntry> end_of_version_1_job(const Folder& folder, const JournalEntry& start);

/// A list with just this job, made from its label.
JobList list_from_label(const std::string& label);

/// For the holder of the folder's lock. It keeps the old table, and completes the journal. Throws InputError,
/// and changes nothing, while one of the old jobs runs.
void upgrade_folder(const Folder& folder, Journal& journal, const History& history);

}  // namespace gpudibs::sweeps
