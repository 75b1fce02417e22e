#include "platform/installed.hpp"

#include <algorithm>
#include <cstring>

#include "base/strings.hpp"
#include "platform/environment.hpp"
#include "platform/file.hpp"
#include "platform/path.hpp"
#include "platform/python.hpp"

namespace gpudibs::platform {
namespace {

using Paths = std::vector<std::string>;

void add(Paths& paths, const Paths& more) {
  paths.insert(paths.end(), more.begin(), more.end());
}

/// Whether `name` is the DLL of the library `stem`. The `lib` may be dropped and a version added, as in
/// `cudnn64_9.dll`, `nvinfer_10.dll` and `libiomp5md.dll`.
bool is_dll_named(std::string_view name, std::string_view stem) {
  if (stem == "libcuda") return name == "nvcuda.dll";
  if (!name.starts_with("lib") && stem.starts_with("lib")) stem.remove_prefix(3);
  if (!name.starts_with(stem)) return false;
  name.remove_prefix(stem.size());
  name.remove_prefix(name.find_first_not_of("0123456789_."));
  return name == "dll" || name == "md.dll";
}

}  // namespace

Paths python_folders(const Options& options) {
  if (!options.python_path.empty()) return options.python_path;
  Paths folders;
  for (const Python& python : find_pythons(options)) add(folders, python.folders);
  return folders;
}

Paths parse_loader_cache(std::string_view cache) {
  constexpr std::size_t header_size = 48;
  struct Entry {
    std::uint32_t flags, name, path, unused;
    std::uint64_t cpu_features;
  };
  // Older systems start ld.so.cache with a table in another format, which is skipped.
  cache.remove_prefix(std::min(cache.find("glibc-ld.so.cache1.1"), cache.size()));
  if (cache.size() < header_size) return {};
  std::uint32_t count = 0;
  std::memcpy(&count, cache.substr(20).data(), sizeof count);
  Paths paths;
  for (std::size_t at = header_size; count > 0 && at + sizeof(Entry) <= cache.size();
       --count, at += sizeof(Entry)) {
    Entry entry{};
    std::memcpy(&entry, cache.substr(at).data(), sizeof entry);
    std::string_view path = cache.substr(std::min<std::size_t>(entry.path, cache.size()), 4096);
    if (entry.cpu_features == 0) paths.emplace_back(text::take_until(path, '\0'));
  }
  return paths;
}

Paths loader_cache() {
  return parse_loader_cache(read_file("/etc/ld.so.cache", 64_MiB).value_or(""));
}

Paths installed_libraries(const Options& options) {
  Paths libraries = system_libraries();
  Paths folders;
  if (const std::optional<std::string> conda = get_nonempty_env("CONDA_PREFIX"))
    folders.push_back(*conda + "/lib");
  for (const std::string& packages : python_folders(options)) {
    for (const std::string& wheel : entries_of(packages + "/nvidia")) folders.push_back(wheel + "/lib");
    add(folders, {packages + "/torch/lib", packages + "/tensorrt_libs", packages + "/../.."});
  }
  for (const std::string& folder : folders) add(libraries, libraries_in(folder));
  return libraries;
}

bool is_library_named(std::string_view name, std::string_view stem) {
  if (name.ends_with(".dll")) return is_dll_named(name, stem);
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
