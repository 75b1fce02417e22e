#pragma once

#include <string>

#include "platform/file.hpp"

// Which file systems can carry claims.
namespace gpudibs::platform {

/// The folder in which users can share small files.
const char* shared_memory_folder();

bool is_network_file_system(const File& file);

/// Whether a folder in a container seems to be on a file system that the host does not share.
bool seems_private_to_container(const std::string& folder);

}  // namespace gpudibs::platform
