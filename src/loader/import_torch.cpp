#include "loader/import_torch.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "cuda/libraries.hpp"
#include "platform/file.hpp"
#include "platform/path.hpp"

// What torch preloads changes with each release, so it is read from its __init__.py.
namespace gpudibs::loader {
namespace {

using Names = std::vector<std::string>;

/// `libcublas.so.` for each `"libcublas.so.*[0-9]"` in the source.
Names patterns_in(std::string_view source) {
  Names starts;
  for (const std::string_view word : text::words(source, "\"'")) {
    if (word.starts_with("lib") && word.ends_with(".so.*[0-9]"))
      starts.emplace_back(word.substr(0, word.size() - 6));
  }
  return starts;
}

/// What it opens although the first library did load.
Names preloads_on_success(std::string_view source, const LinkMap& process) {
  source.remove_prefix(std::min(source.find("/proc/self/maps"), source.size()));
  const std::string_view block = source.substr(0, source.find("except "));
  const std::string_view condition =
      text::contains(block, "nvidia/cuda_runtime") ? "nvidia/cuda_runtime/lib/libcudart" : "libcudart";
  const auto meets_it = [&](const Library& library) { return text::contains(library.place.path, condition); };
  return std::ranges::any_of(process.libraries(), meets_it) ? patterns_in(block) : Names();
}

std::optional<std::string> find_in_wheels(const std::string& start, const packages::Torch& torch,
                                          const packages::PythonEnvironment& environment) {
  const CudaLibrary* library = find_cuda_library(start);
  std::string part(library == nullptr ? "" : library->wheel);
  std::ranges::replace(part, '-', '_');
  for (const std::string& site : environment.python().folders) {
    for (const std::string& folder :
         {"nvidia/" + part, "nvidia/cu" + torch.cuda.value_or("").substr(0, 2), part}) {
      const Names found = platform::entries_of(text::format("{}/{}/lib", site, folder), start);
      if (!found.empty()) return found.front();
    }
  }
  return std::nullopt;
}

}  // namespace

Failures import_torch(LinkMap& process, const packages::Torch& torch,
                      const packages::PythonEnvironment& environment) {
  const std::string source = platform::read_file(torch.folder + "/__init__.py").value_or("");
  const auto preload = [&](const Names& starts) {
    for (const std::string& start : starts) {
      const std::optional<std::string> path = find_in_wheels(start, torch, environment);
      if (!path || !process.open(*path, Scope::local).empty()) return;
    }
  };
  const std::string first = torch.folder + "/lib/libtorch_global_deps.so";
  if (platform::exists(first)) {
    Failures failures = process.open(first, Scope::global);
    if (failures.empty()) {
      const bool takes_all = text::contains(source, " _preload_cuda_deps()\n");
      preload(takes_all ? patterns_in(source) : preloads_on_success(source, process));
    } else {
      preload(patterns_in(source));
      failures = process.open(first, Scope::global);
      if (!failures.empty()) return failures;
    }
  }
  const Names modules = platform::entries_of(torch.folder, "_C.");
  const auto module = std::ranges::find_if(modules, packages::is_shared_library);
  return module == modules.end() ? Failures() : process.open(*module, Scope::local);
}

}  // namespace gpudibs::loader
