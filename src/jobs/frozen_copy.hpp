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

/// A sentence that names a file that a job has written into the copy. Nothing if there is none, or no copy.
std::optional<std::string> remark_on_new_files(const std::string& copy);

/// The frozen file that a job's `path` stands for. Nothing if that file is not a copied one.
std::optional<std::string> frozen_file(const std::string& copy, const std::string& path);

/// The copy's counterpart of the folder in which the project was frozen.
std::string frozen_working_folder(const std::string& copy);

/// The commit that was checked out when the project was frozen. Empty if there was none.
std::string frozen_commit(const std::string& copy);

}  // namespace gpudibs::jobs
