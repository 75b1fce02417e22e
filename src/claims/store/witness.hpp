#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "claims/record.hpp"
#include "claims/store/folder.hpp"

// A witness is a backup of what a claim holds, in case the claim's file is deleted. It is encoded in the
// positions of read locks on byte ranges of a folder: nobody can delete such locks, and they end with their
// holder. docs/formats.md has the layout.
namespace gpudibs::claims {

/// An open folder on which byte-range locks encode backups of claims ("witnesses"). Each claim opens the
/// folder anew, since the locks belong to the open file description.
struct WitnessPost {
  platform::File folder;
  std::string path_down;  ///< the path from this folder to the claims folder; empty if they are the same
};

/// Opens the folders whose locks encode backups of claims. The first is the claims folder, `folder`, which
/// may not be open, and is the only one that some containers see. Its parent and the top of its file system
/// follow, since they outlast its removal. Throws Error.
std::vector<WitnessPost> open_posts(const FolderLocation& location, platform::File folder);

/// An id for a new claim. One process's ids are consecutive, which leaves `add_witnessed_ids` fewer ranges
/// between known ids to search for unknown ones.
std::string next_claim_id();

/// Encodes a backup of `claim` as locks on `post`'s folder. Does nothing if folders can't be locked there.
void set_witness(const WitnessPost& post, const Record& claim);

/// Adds `pid` to the folder locks that encode claim `id`, so that the claim ends when that process does.
void set_witness_process(const WitnessPost& post, const std::string& id, int pid);

/// Releases the locks that encode a claim on `post`'s folder, even if other processes share the descriptor.
void clear_witness(const WitnessPost& post);

/// Adds to `ids` any claims that it lacks and that are encoded in locks on `post`'s folder.
void add_witnessed_ids(const WitnessPost& post, std::vector<std::string>& ids);

/// Decodes claim `id` from the locks on `post`'s folder; nothing if they don't encode it.
std::optional<Record> read_witness(const WitnessPost& post, const std::string& id);

/// The text to encode in folder locks as a claim's backup: only what others need to keep off its GPUs.
std::string witness_text(const Record& claim);

/// Rebuilds a claim from its `witness_text`. The result never reserves less than the original did.
Record parse_witness(std::string_view content, Seconds now);

}  // namespace gpudibs::claims
