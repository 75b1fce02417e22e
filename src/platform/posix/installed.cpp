#include "platform/installed.hpp"

#include <algorithm>
#include <iterator>

#include "platform/environment.hpp"
#include "platform/path.hpp"

namespace gpudibs::platform {

std::vector<std::string> libraries_in(const std::string& folder) {
  return entries_of(folder, "lib");
}

std::vector<std::string> system_libraries() {
  std::vector<std::string> libraries;
  const auto add = [&](const std::vector<std::string>& more) {
    std::ranges::copy(more, std::back_inserter(libraries));
  };
  for (const std::string& folder : folders_listed_in("LD_LIBRARY_PATH")) add(libraries_in(folder));
  add(loader_cache());
  for (const char* folder : {"/usr/lib64", "/usr/lib", "/usr/lib/wsl/lib", "/opt/homebrew/lib"})
    add(libraries_in(folder));
  return libraries;
}

}  // namespace gpudibs::platform
