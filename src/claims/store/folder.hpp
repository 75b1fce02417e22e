#pragma once

#include <string>
#include <system_error>

#include "gpudibs/errors.hpp"
#include "gpudibs/machine.hpp"
#include "platform/file.hpp"

// Finding, opening and making the claims folder. Any user can put anything in it, so links are never
// followed.
namespace gpudibs::claims {

struct FolderLocation {
  std::string path;     ///< absolute
  bool shared = true;   ///< between users; else it must be this user's alone
  bool chosen = false;  ///< by GPUDIBS_DIR, so it may be a link

  bool operator==(const FolderLocation&) const = default;
};

/// GPUDIBS_DIR, if that is set. Otherwise a saved machine gets a private folder, so that trying things out
/// claims no real GPU.
FolderLocation folder_for(const Machine& machine);

/// Where tickets are kept, apart, so that a long queue does not slow a pick.
FolderLocation queue_folder_in(const FolderLocation& claims_folder);

/// Not open if the folder is not there. Throws `folder_error`.
platform::File open_folder(const FolderLocation& location);

/// Opens the folder for writing, and makes it first if need be. Throws `folder_error`.
platform::File create_folder(const FolderLocation& location);

/// Opens the folder's file `mutex`, and makes it first if need be. Not open if something else has that name.
platform::File open_mutex(const platform::File& folder);

/// With a remedy that suits the error.
Error folder_error(const FolderLocation& location, std::error_code error);

/// Throws if a failure to read means only that this process has run out of something. Taking a claim that we
/// failed to read for one that is not there would be unsafe.
void throw_if_exhausted(const FolderLocation& location, std::error_code error);

}  // namespace gpudibs::claims
