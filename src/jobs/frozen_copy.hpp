#pragma once

#include <optional>
#include <string>

#include "gpudibs/probe.hpp"

// A frozen copy: the folder that `--freeze` makes, in which a project's code is copied and everything else of
// the project is a link. docs/formats.md has its layout.
namespace gpudibs::jobs {

/// Freezes the project of the working folder, which is its git repository or else the folder itself. The copy
/// is made in `parent`, and its path is returned. Throws Error, and then leaves no copy.
std::string freeze_project(const std::string& parent, const Options& options);

/// Deletes what `freeze_project` made, and keeps every file that a job has since written or changed there.
void discard_frozen(const std::string& copy);

/// Gives the copy links to the data that has appeared in the project since it was frozen, as by an earlier
/// job. An empty `copy` does nothing.
void link_new_data(const std::string& copy);

/// Moves what jobs have written into the copy to where it would have gone in the project. A file stays in the
/// copy if the project's own has changed since the freezing or is still wanted, and the result is then a
/// sentence that says so. Call it when no job runs the copy. An empty `copy` does nothing.
std::optional<std::string> bring_back_files(const std::string& copy);

/// The frozen file or folder that a job's `path` stands for. Nothing if that is not a copied one.
std::optional<std::string> frozen_path(const std::string& copy, const std::string& path);

/// The copy's counterpart of the folder in which the project was frozen.
std::string frozen_working_folder(const std::string& copy);

/// The commit that was checked out when the project was frozen. Empty if there was none.
std::string frozen_commit(const std::string& copy);

}  // namespace gpudibs::jobs
