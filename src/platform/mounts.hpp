#pragma once

#include <string>

#include "platform/file.hpp"

namespace gpudibs::platform {

/// The folder in which all users can share small files, such as /dev/shm.
const char* shared_memory_folder();

bool is_network_file_system(const File& file);

/// Whether a folder in a container seems to be on a file system that the host does not share.
bool seems_private_to_container(const std::string& folder);

}  // namespace gpudibs::platform
