#include "toolchain/libraries.hpp"

#include <algorithm>
#include <map>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "cuda/libraries.hpp"
#include "platform/path.hpp"

namespace gpudibs {
namespace {

/// The HPC SDK keeps cuBLAS and its kin apart, in `math_libs/VERSION` a few folders above its CUDA headers.
void add_math_libs(Toolkit& toolkit) {
  std::string folder = toolkit.include_dirs.empty() ? toolkit.root : toolkit.include_dirs.front();
  for (int up = 0; up < 6; ++up, folder = platform::parent_of(folder)) {
    const std::string math = text::format("{}/math_libs/{}", folder, toolkit.version);
    const std::optional<std::string> headers = platform::real_path(math + "/include");
    const std::optional<std::string> libraries = platform::real_path(math + "/lib64");
    if (!headers || !libraries) continue;
    if (std::ranges::count(toolkit.include_dirs, *headers) == 0) toolkit.include_dirs.push_back(*headers);
    if (std::ranges::count(toolkit.library_dirs, *libraries) == 0) toolkit.library_dirs.push_back(*libraries);
    return;
  }
}

}  // namespace

bool is_cuda_library(std::string_view name) {
  return find_cuda_library(text::format("lib{}", name)) != nullptr || name.starts_with("npp") ||
         name == "cuda" || name == "cudadevrt" || name == "cufftw" || name == "cusolverMg";
}

void toolchain::add_libraries(Toolkit& toolkit) {
  add_math_libs(toolkit);
  const std::string site = platform::parent_of(platform::parent_of(toolkit.root));
  const bool is_from_pip =
      platform::base_name(platform::parent_of(toolkit.root)) == "nvidia" && site.ends_with("-packages");
  std::vector<std::string> folders = toolkit.library_dirs;
  if (is_from_pip) {
    for (const char* wheel : {"cudnn", "nccl", "cusparselt"})
      folders.push_back(text::format("{}/nvidia/{}/lib", site, wheel));
  }
  std::map<std::string, std::string> files;
  for (const std::string& folder : folders) {
    const std::size_t before = files.size();
    for (const std::string& path :
         platform::entries_of(folder, "lib")) {  // sorted, so `.so` comes before `.so.13`
      const std::string_view file = platform::base_name(path).substr(3);
      const std::string_view name = file.substr(0, file.find(".so"));
      if (name != file && is_cuda_library(name)) files.emplace(name, path);
    }
    if (files.size() > before) toolkit.run_paths.push_back(folder);
    // A toolkit that pip fetched only for the build is gone afterwards, so look where the user's copy would
    // be.
    for (const char* up : {"", "/..", "/../.."}) {
      if (is_from_pip && files.size() > before && folder.starts_with(site))
        toolkit.run_paths.push_back(text::format("$ORIGIN{}{}", up, folder.substr(site.size())));
    }
    if (const std::string stub = folder + "/stubs/libcuda.so"; platform::exists(stub))
      files.emplace("cuda", stub);
  }
  toolkit.libraries = {files.begin(), files.end()};
}

std::optional<std::string> toolchain::folder_of_links(const Toolkit& toolkit) {
  Environment unlinked = toolkit.libraries;
  std::erase_if(unlinked, [](const auto& library) { return library.second.ends_with(".so"); });
  if (unlinked.empty()) return std::nullopt;
  const std::optional<std::string> cache = platform::user_folder("XDG_CACHE_HOME", ".cache");
  if (!cache)
    throw InputError("there is no place for links to the toolkit's libraries", "Set HOME or XDG_CACHE_HOME");
  std::string folder = text::format("{}/gpudibs/toolkit-{:016x}", *cache, text::hash(toolkit.root));
  std::error_code error = platform::make_directories(folder);
  for (const auto& [name, file] : unlinked) {
    if (!error) error = platform::make_link(text::format("{}/lib{}.so", folder, name), file);
  }
  if (error)
    throw Error(text::format("can't write {}: {}", text::printable(folder), error.message()),
                "Set XDG_CACHE_HOME to a folder of your own");
  return folder;
}

}  // namespace gpudibs
