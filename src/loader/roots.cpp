#include "loader/roots.hpp"

#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "loader/import_torch.hpp"
#include "loader/known.hpp"
#include "platform/file.hpp"
#include "platform/path.hpp"

namespace gpudibs::loader {
namespace {

std::string_view module_name(std::string_view path) {
  const std::string_view name = platform::base_name(path);
  return name.substr(0, name.find('.'));
}

bool is_for_another_vendor(const std::string& path, Files& files) {
  return std::ranges::any_of(files.header(path).dynamic.needed, [](std::string_view name) {
    return name.starts_with("libamdhip") || name.starts_with("libsycl") || name.starts_with("libvulkan");
  });
}

/// Whether a line of the package's `__init__.py` imports it outside any `try` or `if`.
bool is_always_imported(const std::string& path, std::string_view source) {
  return std::ranges::any_of(text::words(source, "\n"), [&](std::string_view line) {
    return (line.starts_with("from ") || line.starts_with("import ")) &&
           std::ranges::count(text::words(line, " .,()\r"), module_name(path)) > 0;
  });
}

std::vector<Variants> listed_roots(const Subject& subject, std::string_view list) {
  std::vector<Variants> roots;
  for (const std::string_view start : text::words(list)) {
    Variants root{.required = true,
                  .global = text::contains(start, "_shared.") || text::contains(start, "_framework.")};
    std::ranges::copy_if(subject.libraries, std::back_inserter(root.paths), [&](const std::string& path) {
      return platform::base_name(path).starts_with(start);
    });
    if (!root.paths.empty()) roots.push_back(std::move(root));
  }
  return roots;
}

/// The largest is required, as is one that is imported with the package.
std::vector<Variants> guessed_roots(const Subject& subject, Files& files) {
  std::vector<std::string> own = subject.libraries;
  const auto is_aside = [&](const std::string& path) {
    return is_vendored(path) || is_for_another_vendor(path, files);
  };
  if (!std::ranges::all_of(own, is_aside)) std::erase_if(own, is_aside);
  std::ranges::stable_sort(own, std::greater(),
                           [&](const std::string& path) { return files.header(path).size; });

  const std::string folder = subject.environment.folder_of(subject.package.module).value_or("");
  const std::string source = platform::read_file(folder + "/__init__.py").value_or("");
  std::vector<Variants> roots;
  std::map<std::string, std::size_t> by_key;
  for (const std::string& path : own) {
    const auto [at, is_new] = by_key.try_emplace(variant_key(path), roots.size());
    if (is_new)
      roots.push_back({.required = roots.empty() || (platform::parent_of(path) == folder &&
                                                     is_always_imported(path, source))});
    roots[at->second].paths.push_back(path);
  }
  std::ranges::stable_partition(roots, &Variants::required);
  return roots;
}

bool mentions(const std::string& path, const std::vector<std::string_view>& words, int depth) {
  if (path.ends_with(".py")) {
    const std::string source = platform::read_file(path).value_or("");
    return std::ranges::any_of(words, [&](std::string_view word) { return text::contains(source, word); });
  }
  return depth > 0 && std::ranges::any_of(platform::entries_of(path), [&](const std::string& entry) {
           return mentions(entry, words, depth - 1);
         });
}

}  // namespace

std::vector<Variants> roots_of(const Subject& subject, Files& files) {
  if (subject.all_required) return {{subject.libraries, true}};
  if (const std::optional<std::string> variant = chosen_variant(subject.environment, subject.package))
    return {{{*variant}, true}};
  if (subject.package.module == "bitsandbytes") return listed_roots(subject, "libbitsandbytes_cpu.so");
  const std::string_view listed = known_package(subject.package.module).files;
  return listed.empty() ? guessed_roots(subject, files) : listed_roots(subject, listed);
}

bool needs_torch(const std::string& path, Files& files) {
  return std::ranges::any_of(files.header(path).dynamic.needed, is_torch_library);
}

bool is_fault_of_package(const std::string& path, const Failure& failure, Files& files) {
  if (failure.kind == Failure::Kind::missing_library) return is_torch_library(failure.name);
  const Symbols* symbols = files.symbols(path);
  return needs_torch(path, files) ||
         (symbols != nullptr && symbols->exports.has("PyInit_" + std::string(module_name(path))));
}

bool source_mentions(const Subject& subject, const std::vector<std::string_view>& words) {
  const std::optional<std::string> folder = subject.environment.folder_of(subject.package.module);
  return !folder || mentions(*folder, words, 4);
}

}  // namespace gpudibs::loader
