#pragma once

#include <string>

#include "platform/file.hpp"

namespace gpudibs::platform {

/// The folder in which all users can share small files, such as /dev/shm.
const char* shared_memory_folder();

/// Whether a file is on a network, FUSE or virtual machine's shared file system, where processes may not see
/// each other's locks or the same folder contents.
bool has_untrusted_locks(const File& file);

/// Whether a folder in a container seems to be on a file system that the host does not share.
bool seems_private_to_container(const std::string& folder);

}  // namespace gpudibs::platform
