#pragma once

#include "claims/store/record_file.hpp"
#include "jobs/child_launcher.hpp"
#include "sweep/folder.hpp"

// A trial is one attempt at one of a sweep's jobs, on this machine.
namespace gpudibs::sweeps {

/// The journal entry for an attempt at a sweep's job, once the attempt has ended.
JournalEntry entry_of(const StoredJob& trial);

/// Stores an ended attempt's result in the sweep's folder and its outcome in the journal, and then removes
/// its state file, `record`. If that is cut short, it can be done again. Throws Error, and then the file
/// stays.
void settle(const Folder& folder, const jobs::JobFile& record, const StoredJob& trial);

/// Runs one attempt at a sweep's job, and records its end in the folder even if the sweep has been killed.
void supervise_trial(jobs::Assignment& trial, const Order& order, const Folder& folder,
                     claims::RecordFile& claim);

}  // namespace gpudibs::sweeps
