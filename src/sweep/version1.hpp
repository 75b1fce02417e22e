#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sweep/history.hpp"

// Folders that releases 0.1 and 0.2 wrote. They have no lists, places or code, and a line for each job's
// start.
namespace gpudibs::sweeps {

/// A line of the journal, given from its checksum on.
std::optional<JournalEntry> parse_entry_of_version_1(std::string_view line);

/// An end for each job of version 1 that has only its start in the journal.
std::vector<JournalEntry> ends_of_version_1_jobs(const Folder& folder, const History& history);

/// A list with just this job, made from its label.
JobList list_from_label(const std::string& label);

/// Brings an old folder to version 2, and keeps its table as results-v1.csv. The caller has the folder's
/// lock.
void upgrade_folder(const Folder& folder, Journal& journal, const History& history);

}  // namespace gpudibs::sweeps
