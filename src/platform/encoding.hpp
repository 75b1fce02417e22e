#pragma once

#include <string>

namespace gpudibs::platform {

/// A text file as UTF-8 with LF line ends and no byte order mark. The file is UTF-8, whose bad bytes are
/// kept, or UTF-16 if its byte order mark says so. Throws InputError.
std::string decode_text(std::string bytes);

}  // namespace gpudibs::platform
