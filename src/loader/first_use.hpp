#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "loader/subject.hpp"

namespace gpudibs::loader {

/// The sonames that the library at `path` passes to `dlopen` when it is first used. No ELF header shows them.
std::vector<std::string> opened_on_first_use(const std::string& path, const Subject& subject);

/// Whether a file is another project's library, of which a wheel ships a copy.
bool is_vendored(std::string_view path);

}  // namespace gpudibs::loader
