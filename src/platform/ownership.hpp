#pragma once

#include <functional>
#include <optional>
#include <string>

// Whether a file can be changed by others, that is by anybody except this process's user and root. A group
// that has only this user, as most Linux systems give each user, does not count as others.
namespace gpudibs::platform {

/// The file itself, or a folder or link on the way to it, if others can change that. Nothing if they can't,
/// or if there is no such file.
std::optional<std::string> writable_by_others(const std::string& path);

/// As `writable_by_others`, but also looks at all that is below `folder`. It skips each file or folder for
/// whose path `counts` is false.
std::optional<std::string> writable_by_others_in(const std::string& folder,
                                                 const std::function<bool(const std::string&)>& counts);

}  // namespace gpudibs::platform
