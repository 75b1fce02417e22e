#pragma once

#include <functional>
#include <string>

#include "binary/reader.hpp"

// Readers of zip files and static libraries.
namespace gpudibs::binary {

using VisitMember = std::function<void(const std::string& name, Reader content)>;

inline bool is_zip(const Reader& file) {
  return file.starts_with("PK\3\4") || file.starts_with("PK\5\6");
}

inline bool is_archive(const Reader& file) {
  return file.starts_with("!<arch>\n") || file.starts_with("!<thin>\n");
}

/// Calls `visit` for each member of a zip whose name is `wanted`. `progress` gets the share done, 0 to 1.
void for_each_in_zip(const Reader& zip, const std::function<bool(std::string_view)>& wanted,
                     const VisitMember& visit, const std::function<void(double)>& progress);

/// Calls `visit` for each member of a static library.
void for_each_in_archive(const Reader& archive, const VisitMember& visit);

}  // namespace gpudibs::binary
