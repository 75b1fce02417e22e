#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "claims/record.hpp"
#include "claims/store/folder.hpp"

// A witness says what a claim holds, in case the claim's file is deleted. It is written as read locks on byte
// ranges of a folder, which nobody can delete, and which end with their holder. docs/formats.md has the
// layout.
namespace gpudibs::claims {

/// An open folder that bears witnesses. A holder opens its own for each claim, since the locks belong to
/// that.
struct WitnessPost {
  platform::File folder;
  std::string path_down;  ///< the path from this folder to the claims folder; empty for that itself
};

/// The posts of a claims folder. The first is `folder` itself, which may be closed, and is all that some
/// containers see. The others outlast its removal: its parent, and the top of its file system. Throws Error.
std::vector<WitnessPost> open_posts(const FolderLocation& location, platform::File folder);

/// An id for a new claim. One process's ids are consecutive, so that `add_witnessed_ids` has few gaps to
/// search.
std::string next_claim_id();

/// Puts up a claim's witness. It does nothing on a file system that can't lock folders.
void set_witness(const WitnessPost& post, const Record& claim);

/// Makes the witness of claim `id` end with the process `pid`.
void set_witness_process(const WitnessPost& post, const std::string& id, int pid);

/// Takes down the witness that was put up through this post, even if other processes have copies of the post.
void clear_witness(const WitnessPost& post);

/// Adds to `ids` every other claim that has a witness at this post.
void add_witnessed_ids(const WitnessPost& post, std::vector<std::string>& ids);

/// The record that stands in for claim `id`; nothing if the claim has no witness at this post.
std::optional<Record> read_witness(const WitnessPost& post, const std::string& id);

/// What a witness says of a claim: only what others need in order to keep clear of it.
std::string witness_text(const Record& claim);

/// The record that a `witness_text` stands for. It holds at least as much as the claim itself.
Record parse_witness(std::string_view content, Seconds now);

}  // namespace gpudibs::claims
