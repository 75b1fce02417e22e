#include "platform/installed.hpp"

#include "platform/environment.hpp"
#include "platform/path.hpp"
#include "platform/windows/native.hpp"

namespace gpudibs::platform {
namespace {

void add_dlls(std::vector<std::string>& libraries, const std::string& folder) {
  for (std::string& path : entries_of(folder)) {
    if (path.ends_with(".dll")) libraries.push_back(std::move(path));
  }
}

}  // namespace

// Where Linux has `lib`, NVIDIA's wheels have `bin`, and conda has `Library/bin`.
std::vector<std::string> libraries_in(const std::string& folder) {
  std::vector<std::string> libraries;
  add_dlls(libraries, folder);
  if (!folder.ends_with("/lib")) return libraries;
  for (const char* beside : {"/bin", "/bin/x86_64", "/Library/bin"})
    add_dlls(libraries, parent_of(folder) + beside);
  return libraries;
}

std::vector<std::string> system_libraries() {
  std::vector<std::string> libraries;
  add_dlls(libraries, system_folder());
  for (const std::string& folder : folders_listed_in("PATH")) add_dlls(libraries, folder);
  return libraries;
}

}  // namespace gpudibs::platform
