#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sweep/history.hpp"

// Reading the sweep folders of releases 0.1 and 0.2. Their journals have a line for each job's start, and
// store no job lists, working folders or hashes of code.
namespace gpudibs::sweeps {

/// Parses a line of a journal of version 1, which begins with its checksum.
std::optional<JournalEntry> parse_entry_of_version_1(std::string_view line);

/// An `end` entry for each job that has only its `start` entry in a journal of version 1.
std::vector<JournalEntry> ends_of_version_1_jobs(const Folder& folder, const History& history);

/// A list of one job, rebuilt from the label that a journal of version 1 kept of it.
JobList list_from_label(const std::string& label);

/// Brings an old folder to version 2, keeping its table as results-v1.csv. The caller must have its lock.
void upgrade_folder(const Folder& folder, Journal& journal, const History& history);

}  // namespace gpudibs::sweeps
