#include "platform/installed.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "platform/child.hpp"
#include "platform/environment.hpp"
#include "platform/own_program.hpp"
#include "platform/path.hpp"

namespace gpudibs::platform {
namespace {

using Paths = std::vector<std::string>;

void add(Paths& paths, const Paths& more) {
  paths.insert(paths.end(), more.begin(), more.end());
}

Paths listed_in(const char* variable_name) {
  const std::string list = get_env(variable_name).value_or("");
  const std::vector<std::string_view> parts = text::words(list, ":");
  return {parts.begin(), parts.end()};
}

Paths package_folders(const std::string& prefix) {
  Paths found;
  for (const std::string& version : entries_of(prefix + "/lib", "python")) {
    for (const char* name : {"/site-packages", "/dist-packages"}) {
      if (is_directory(version + name)) found.push_back(version + name);
    }
  }
  return found;
}

std::optional<std::string> prefix_of(const std::optional<std::string>& program) {
  return program ? std::optional(parent_of(parent_of(*program))) : std::nullopt;
}

/// The paths are the file's only strings that start with a slash, in every version of its format.
Paths loader_cache() {
  Paths paths;
  const std::string cache = read_file("/etc/ld.so.cache", 64_MiB).value_or("");
  for (const std::string_view word : text::words(cache, {"\0", 1})) {
    if (word.starts_with('/')) paths.emplace_back(word);
  }
  return paths;
}

}  // namespace

Paths python_folders(const Options& options) {
  if (!options.python_path.empty()) return options.python_path;
  Paths folders = listed_in("PYTHONPATH");
  const std::optional<std::string> own = own_executable();
  // The command's own environment counts only if pip put it there.
  const bool from_pip =
      own && std::ranges::any_of(package_folders(prefix_of(own).value_or("")),
                                 [](const std::string& folder) { return exists(folder + "/gpudibs"); });
  for (const auto& prefix : {from_pip ? prefix_of(own) : std::nullopt, get_nonempty_env("VIRTUAL_ENV"),
                             get_nonempty_env("CONDA_PREFIX"), prefix_of(find_program("python3"))}) {
    if (!prefix) continue;
    if (*prefix == "/usr" || *prefix == "/") {
      add(folders, package_folders(get_nonempty_env("HOME").value_or("") + "/.local"));
      add(folders, package_folders("/usr/local"));
    }
    add(folders, package_folders(*prefix));
  }
  return folders;
}

Paths installed_libraries(const Options& options) {
  Paths libraries;
  for (const std::string& folder : listed_in("LD_LIBRARY_PATH")) add(libraries, entries_of(folder, "lib"));
  add(libraries, loader_cache());
  Paths folders{"/usr/lib64", "/usr/lib", "/usr/lib/wsl/lib", "/opt/homebrew/lib"};
  if (const std::optional<std::string> conda = get_nonempty_env("CONDA_PREFIX"))
    folders.push_back(*conda + "/lib");
  for (const std::string& packages : python_folders(options)) {
    for (const std::string& wheel : entries_of(packages + "/nvidia")) folders.push_back(wheel + "/lib");
    add(folders, {packages + "/torch/lib", packages + "/tensorrt_libs", packages + "/../.."});
  }
  for (const std::string& folder : folders) add(libraries, entries_of(folder, "lib"));
  return libraries;
}

bool is_library_named(std::string_view name, std::string_view stem) {
  if (!name.starts_with(stem)) return false;
  const std::string_view rest = name.substr(stem.size());
  const bool hashed =
      rest.size() > 9 && rest.starts_with('-') && text::to_integer<unsigned>(rest.substr(1, 8), 16);
  return rest.starts_with(".so") || (rest.starts_with('.') && rest.ends_with(".dylib")) || hashed;
}

std::optional<std::string> find_library(const Paths& libraries, std::string_view stem) {
  const auto found = std::ranges::find_if(libraries, [&](const std::string& path) {
    return is_library_named(base_name(path), stem) && !text::contains(path, "/stubs/") && exists(path);
  });
  return found == libraries.end() ? std::nullopt : std::optional(*found);
}

}  // namespace gpudibs::platform
