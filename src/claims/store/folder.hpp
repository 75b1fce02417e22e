#pragma once

#include <string>
#include <system_error>
#include <utility>

#include "gpudibs/errors.hpp"
#include "gpudibs/machine.hpp"
#include "platform/file.hpp"

// Finding, opening and making the claims folder. Any user can put anything in it, so symbolic links inside it
// are never followed.
namespace gpudibs::claims {

struct FolderLocation {
  std::string path;     ///< an absolute path
  bool shared = true;   ///< all users share the folder; if false, this user must own it
  bool chosen = false;  ///< GPUDIBS_DIR names the folder, so it may be a symbolic link

  bool operator==(const FolderLocation&) const = default;
};

/// The claims folder: GPUDIBS_DIR if it is set, and otherwise the one that all users share. A `machine` that
/// was loaded from a file gets a private folder instead of the shared one, so that trying things out claims
/// no real GPU.
FolderLocation folder_for(const Machine& machine);

/// The subfolder for queue entries, kept apart so that a long queue does not slow the listing of claims.
FolderLocation queue_folder_in(const FolderLocation& claims_folder);

/// Opens a claims folder, or returns a closed file if there is none. Throws Error if it is unusable.
platform::File open_folder(const FolderLocation& location);

/// Opens a claims folder, creating it if need be. Throws Error if it can't be written.
platform::File create_folder(const FolderLocation& location);

/// Returns the location of the queue's subfolder, and opens it. Creates it and the claims folder if need be.
std::pair<FolderLocation, platform::File> create_queue_folder(const FolderLocation& claims_folder);

/// Opens the folder's lock file, `mutex`, creating it if need be. The result is not open if that fails.
platform::File open_mutex(const platform::File& folder);

/// The error that says that a claims folder can't be used, with a remedy that suits `error`.
Error folder_error(const FolderLocation& location, std::error_code error);

/// Throws if `error` means that this process is out of files or memory. A claim that could not be read for
/// that reason must not be taken for absent, or its GPUs would be granted twice.
void throw_if_exhausted(const FolderLocation& location, std::error_code error);

}  // namespace gpudibs::claims
