#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// Where glibc's loader looks for a library.
namespace gpudibs::loader {

enum class FoundBy : std::uint8_t {
  path,
  preload_variable,
  rpath,
  library_path,
  runpath,
  system,
  assumption,  ///< the loader would not find it, but the package's code may open it first
};

/// A place where a library may be.
struct Place {
  std::string path{};
  FoundBy found_by = FoundBy::path;
};

/// All that the search for a library depends on, apart from each file's own RPATH and RUNPATH.
struct SearchPaths {
  std::vector<std::string> preloads{};
  std::vector<std::string> library_path{};
  std::multimap<std::string, std::string> cache{};  ///< ld.so.cache: paths by name
  std::vector<std::string> default_folders{};
  std::vector<std::string> subfolders{""};  ///< tried in each folder, such as `/glibc-hwcaps/x86-64-v3`
};

/// The search paths that a program would have if this process started it.
SearchPaths current_search_paths();

/// The folders of an RPATH or RUNPATH, for a file that was opened in `origin`.
std::vector<std::string> expand_path_list(std::string_view list, const std::string& origin);

/// Where the loader looks for a library, in order. `rpath` holds the RPATH folders of the file that needs the
/// library, followed by those of the files that loaded that file.
std::vector<Place> places_to_look(const std::string& name, const SearchPaths& paths,
                                  const std::vector<std::string>& rpath,
                                  const std::vector<std::string>& runpath);

}  // namespace gpudibs::loader
