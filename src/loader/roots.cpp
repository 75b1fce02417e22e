#include "loader/roots.hpp"

#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "cuda/libraries.hpp"
#include "loader/first_use.hpp"
#include "loader/imports.hpp"
#include "platform/file.hpp"
#include "platform/path.hpp"

namespace gpudibs::loader {
namespace {

std::string_view module_name(std::string_view path) {
  const std::string_view name = platform::base_name(path);
  return name.substr(0, name.find('.'));
}

bool is_for_another_vendor(const std::string& path, ElfCache& files) {
  return std::ranges::any_of(files.header(path).dynamic.needed, [](std::string_view name) {
    return name.starts_with("libamdhip") || name.starts_with("libsycl") || name.starts_with("libvulkan");
  });
}

std::string without_suffix(const std::string& path) {
  return platform::parent_of(path) + '/' + std::string(module_name(path));
}

/// Whether Python would import another build of the same module instead. It prefers the file with its own
/// version tag, then `.abi3.so`, then plain `.so`.
bool is_passed_over(const std::string& path, const Subject& subject) {
  const std::string stem = without_suffix(path);
  const auto rank = [&](const std::string& file) {
    if (file.starts_with(stem + ".cpython-" + subject.environment.python_tag())) return 0;
    if (file == stem + ".abi3.so") return 1;
    return file == stem + ".so" ? 2 : 3;
  };
  return std::ranges::any_of(subject.libraries, [&](const std::string& other) {
    return path.ends_with(".so") && other.starts_with(stem) && rank(other) < rank(path);
  });
}

/// A library's size on disk or, if it has been deleted, the size that its package's metadata lists.
std::uint64_t size_of(const std::string& path, const Subject& subject, ElfCache& files) {
  if (files.header(path).size > 0) return files.header(path).size;
  const std::vector<packages::Listing> listings = subject.environment.listings_of(path);
  return listings.empty() ? 0 : listings.front().file->size.value_or(0);
}

std::vector<Variants> listed_roots(const Subject& subject, std::string_view list) {
  std::vector<Variants> roots;
  for (const std::string_view start : text::words(list)) {
    Variants root{.required = true, .global = start == subject.known().global_file};
    std::ranges::copy_if(subject.libraries, std::back_inserter(root.paths), [&](const std::string& path) {
      return platform::base_name(path).starts_with(start);
    });
    if (!root.paths.empty()) roots.push_back(std::move(root));
  }
  return roots;
}

/// The libraries to open for a package whose main libraries we don't know by name. Those that its Python code
/// always imports are required. So is the largest, unless the code shows it to be optional.
std::vector<Variants> guessed_roots(const Subject& subject, ElfCache& files) {
  std::vector<std::string> own = subject.libraries;
  const auto is_aside = [&](const std::string& path) {
    return is_vendored(path) || is_for_another_vendor(path, files) || is_passed_over(path, subject);
  };
  if (!std::ranges::all_of(own, is_aside)) std::erase_if(own, is_aside);
  std::ranges::stable_sort(own, std::greater(),
                           [&](const std::string& path) { return size_of(path, subject, files); });

  const std::optional<std::string> folder = subject.environment.folder_of(subject.package.module);
  const Imports imports = folder ? imports_of(*folder) : Imports();
  const auto is_imported = [&](const std::string& path) {
    return imports.always.contains(without_suffix(path));
  };
  const bool has_core = std::ranges::any_of(own, is_imported);
  std::vector<Variants> roots;
  std::map<std::string, std::size_t> by_key;
  for (const std::string& path : own) {
    const auto [at, is_new] = by_key.try_emplace(is_imported(path) ? path : variant_key(path), roots.size());
    const bool expendable = has_core && !is_imported(path) &&
                            (imports.guarded.contains(without_suffix(path)) || !is_gpu_file(path, files));
    if (is_new)
      roots.push_back(
          {.required = is_imported(path) || (roots.empty() && !expendable), .expendable = expendable});
    roots[at->second].paths.push_back(path);
  }
  std::ranges::stable_sort(roots, std::greater(), &Variants::required);
  return roots;
}

bool mentions(const std::string& path, const std::vector<std::string_view>& words, int depth) {
  if (path.ends_with(".py")) return text::contains_any(platform::read_file(path).value_or(""), words);
  return depth > 0 && std::ranges::any_of(platform::entries_of(path), [&](const std::string& entry) {
           return mentions(entry, words, depth - 1);
         });
}

}  // namespace

std::vector<Variants> roots_of(const Subject& subject, ElfCache& files) {
  if (subject.all_required) return {{subject.libraries, true}};
  if (const auto chosen = ask(&KnownPackage::chosen_library, subject.environment, subject.package))
    return {{{*chosen}, true}};
  const KnownPackage& known = subject.known();
  const std::string_view listed = known.is_framework() ? known.required_files : known.cpu_library;
  return listed.empty() ? guessed_roots(subject, files) : listed_roots(subject, listed);
}

std::string variant_key(std::string path) {
  std::erase_if(path, [](char c) { return text::is_digit(c) || c == '.'; });
  return path;
}

bool links_host(const std::string& path, ElfCache& files) {
  return std::ranges::any_of(files.header(path).dynamic.needed, is_host_library);
}

bool is_gpu_file(const std::string& path, ElfCache& files) {
  const ElfFile& header = files.header(path);
  return header.has_fat_binaries || std::ranges::any_of(header.dynamic.needed, [](const std::string& name) {
           return find_cuda_library(name) != nullptr || is_driver_library(name) || is_host_library(name);
         });
}

bool is_fault_of_package(const std::string& path, const Failure& failure, ElfCache& files) {
  if (failure.kind == Failure::Kind::missing_library) return is_host_library(failure.name);
  // A file that uses torch's stable C interface without linking torch relies on torch being imported first,
  // so for such a file the missing symbol is no fault.
  if (packages::is_stable_host_symbol(failure.name)) return links_host(path, files);
  const Symbols* symbols = files.symbols(path);
  return links_host(path, files) ||
         (symbols != nullptr && symbols->exports.has("PyInit_" + std::string(module_name(path))));
}

bool source_mentions(const Subject& subject, const std::vector<std::string_view>& words) {
  const std::optional<std::string> folder = subject.environment.folder_of(subject.package.module);
  return !folder || mentions(*folder, words, 4);
}

}  // namespace gpudibs::loader
