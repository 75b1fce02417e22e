#pragma once

#include <optional>
#include <string>

namespace gpudibs::platform {

/// A text file as UTF-8 with LF line ends and no byte order mark. The file is UTF-8, whose bad bytes are
/// kept, or UTF-16 if its byte order mark says so. Throws InputError.
std::string decode_text(std::string bytes);

/// For text that starts with a byte order mark. Nothing if it is damaged.
std::optional<std::string> from_utf16(std::string bytes);

}  // namespace gpudibs::platform
