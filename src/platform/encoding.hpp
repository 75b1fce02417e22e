#pragma once

#include <optional>
#include <string>

namespace gpudibs::platform {

/// Converts a text file's bytes to UTF-8 with LF line ends and no byte order mark. The file is taken for
/// UTF-8, and invalid bytes are kept, unless it starts with UTF-16's mark. Throws InputError.
std::string decode_text(std::string bytes);

/// Converts UTF-16 that starts with a byte order mark to UTF-8. Nothing if the text is damaged.
std::optional<std::string> from_utf16(std::string bytes);

}  // namespace gpudibs::platform
