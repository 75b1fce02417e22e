#include "loader/search.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "platform/cpu.hpp"
#include "platform/environment.hpp"
#include "platform/installed.hpp"
#include "platform/path.hpp"

namespace gpudibs::loader {

SearchPaths current_search_paths() {
  SearchPaths paths;
  const std::string preloads = platform::get_env("LD_PRELOAD").value_or("");
  for (const std::string_view entry : text::words(preloads, ": ")) paths.preloads.emplace_back(entry);
  if (std::optional<std::string> list = platform::get_nonempty_env("LD_LIBRARY_PATH")) {
    std::ranges::replace(*list, ';', ':');
    for (const std::string_view entry : text::split(*list, ':')) paths.library_path.emplace_back(entry);
  }
  for (const std::string& path : platform::loader_cache())
    paths.cache.emplace(platform::base_name(path), path);
  // The default folders of all common Linux distributions. Libraries for other processors are skipped later.
  for (const char* folder : {"lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib64", "lib"}) {
    for (const char* root : {"/", "/usr/"}) paths.default_folders.push_back(std::string(root) + folder);
  }
  for (const auto& [level, flag] : {std::pair(2, "sse4_2"), {3, "avx2"}, {4, "avx512vl"}}) {
    if (platform::cpu_supports(flag))
      paths.subfolders.insert(paths.subfolders.begin(), text::format("/glibc-hwcaps/x86-64-v{}", level));
  }
  return paths;
}

std::vector<std::string> expand_path_list(std::string_view list, const std::string& origin) {
  std::vector<std::string> folders;
  if (list.empty()) return folders;
  for (const std::string_view entry : text::split(list, ':')) {
    std::string& folder = folders.emplace_back(entry);
    for (const std::string_view token : {"$ORIGIN", "${ORIGIN}"}) {
      if (const std::size_t at = entry.find(token); at != std::string_view::npos)
        folder = text::format("{}{}{}", entry.substr(0, at), origin, entry.substr(at + token.size()));
    }
  }
  return folders;
}

std::vector<Place> places_to_look(const std::string& name, const SearchPaths& paths,
                                  const std::vector<std::string>& rpath,
                                  const std::vector<std::string>& runpath) {
  if (text::contains(name, "/")) return {{name}};
  std::vector<Place> places;
  const auto add = [&](const std::vector<std::string>& folders, FoundBy found_by) {
    for (const std::string& folder : folders) {
      for (const std::string& subfolder : paths.subfolders)
        places.push_back({text::format("{}{}/{}", folder.empty() ? "." : folder, subfolder, name), found_by});
    }
  };
  add(rpath, FoundBy::rpath);
  add(paths.library_path, FoundBy::library_path);
  add(runpath, FoundBy::runpath);
  for (auto [at, end] = paths.cache.equal_range(name); at != end; ++at)
    places.push_back({at->second, FoundBy::system});
  add(paths.default_folders, FoundBy::system);
  return places;
}

}  // namespace gpudibs::loader
