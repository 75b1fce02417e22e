#include "packages/environment.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "platform/environment.hpp"
#include "platform/file.hpp"
#include "platform/path.hpp"

namespace gpudibs::packages {

namespace {

/// A distribution's name without the words that only name a build: `onnxruntime` for `onnxruntime-gpu`.
std::string_view without_build(std::string_view name) {
  for (const std::string_view build :
       {"-headless", "-gpu", "-cpu", "-lite", "-nightly", "-binary", "-simd"}) {
    if (name.ends_with(build)) name.remove_suffix(build.size());
  }
  return name;
}

Source source_in(const platform::Python& python, const std::string& real) {
  const auto is_among = [&](const std::vector<std::string>& folders) {
    return std::ranges::count(folders, real, platform::resolved_path) > 0;
  };
  if (is_among({"."}) && !real.ends_with("-packages")) return Source::current_folder;
  if (is_among(python.user_folders)) return Source::user_site;
  const bool is_own = real.starts_with(platform::resolved_path(python.prefix) + "/lib");
  return !is_own && is_among(platform::folders_listed_in("PYTHONPATH")) ? Source::python_path
                                                                        : Source::environment;
}

std::string_view stem_of_info(std::string_view info) {
  std::string_view name = platform::base_name(info);
  return text::take_until(name, '-');
}

}  // namespace

PythonEnvironment::PythonEnvironment(platform::Python python) : python_(std::move(python)) {
  std::vector<std::string> folders;
  if (!python_.running && !platform::get_nonempty_env("PYTHONSAFEPATH"))
    python_.folders.insert(python_.folders.begin(), ".");
  const MarkerValues values = marker_values(python_.version);
  for (const std::string& folder : python_.folders) {
    const std::string real = platform::resolved_path(folder);
    if (!sources_.emplace(real, source_in(python_, real)).second) continue;
    folders.push_back(real);
    std::ranges::move(read_distributions(real, values, warnings_), std::back_inserter(distributions_));
  }
  python_.folders = std::move(folders);
  for (Distribution& package : read_conda_packages(python_.prefix, warnings_)) {
    // Many of conda's packages still name pip as their installer, since pip built them.
    const auto own = std::ranges::find(distributions_, package.info, &Distribution::info);
    if (own != distributions_.end()) own->installer = "conda";
    distributions_.push_back(std::move(package));
  }
  for (const Distribution& distribution : distributions_) {
    by_name_.emplace(distribution.name, &distribution);
    by_plain_name_.emplace(without_build(distribution.name), &distribution);
    for (const RecordedFile& file : distribution.binaries) {
      if (is_shared_library(file.path))
        libraries_.emplace(platform::base_name(file.path), Listing{&distribution, &file});
    }
  }
}

std::string PythonEnvironment::python_tag() const {
  std::string tag = python_.version;
  std::erase(tag, '.');
  return tag;
}

const Distribution* PythonEnvironment::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

const Distribution* PythonEnvironment::find_any_build(std::string_view name) const {
  if (const Distribution* same = find(name)) return same;
  const auto found = by_plain_name_.find(without_build(name));
  return found == by_plain_name_.end() ? nullptr : found->second;
}

const Distribution* PythonEnvironment::conda_package_of(const Distribution& distribution) const {
  const auto found = std::ranges::find_if(distributions_, [&](const Distribution& one) {
    return one.folder.empty() && platform::parent_of(one.info) == distribution.folder &&
           normalise(stem_of_info(one.info)) == distribution.name;
  });
  return found == distributions_.end() ? nullptr : &*found;
}

const std::vector<RecordedFile>& PythonEnvironment::files_of(const Distribution& distribution) const {
  if (distribution.folder.empty()) return distribution.binaries;
  const auto [at, is_new] = files_.try_emplace(&distribution);
  if (is_new) at->second = code_files_of(distribution);
  return at->second;
}

std::vector<Listing> PythonEnvironment::libraries_named(std::string_view name) const {
  std::vector<Listing> found;
  for (auto [at, end] = libraries_.equal_range(name); at != end; ++at) found.push_back(at->second);
  return found;
}

std::vector<Listing> PythonEnvironment::listings_of(const std::string& path) const {
  std::vector<Listing> found;
  const std::string whole = platform::in_real_folder(path);
  for (const std::string& name : {whole, platform::real_path(path).value_or("")}) {
    if (!found.empty()) break;
    found = libraries_named(platform::base_name(name));
    std::erase_if(found, [&](const Listing& one) { return one.file->path != name; });
  }
  const std::string module = path.ends_with(".py") ? module_of(path) : "";
  for (const Distribution& one : distributions_) {
    if (!one.tops.contains(module)) continue;
    const auto file = std::ranges::find(files_of(one), whole, &RecordedFile::path);
    if (file != files_of(one).end()) found.push_back({&one, &*file});
  }
  // The copy on disk has the size that its owner lists. Between equal sizes, the later install won.
  const auto info_of = [](const std::string& file) {
    return platform::file_info(file).value_or(platform::FileInfo());
  };
  std::ranges::stable_sort(found, std::greater(), [&](const Listing& one) {
    return std::pair(one.file->size == info_of(path).size, info_of(one.distribution->info).modified);
  });
  return found;
}

const Distribution* PythonEnvironment::owner_of(const std::string& path) const {
  if (const std::vector<Listing> found = listings_of(path); !found.empty()) return found.front().distribution;
  if (!path.ends_with(".py")) return nullptr;
  // An editable install lists none of its code, and nor does a package of the system's.
  const auto unlisted = std::ranges::find_if(distributions_, [&](const Distribution& one) {
    if (one.project)
      return !one.project->empty() && path.starts_with(*one.project + '/') &&
             !text::contains(path, "-packages/");
    return one.tops.contains(module_of(path)) && folder_that_holds(path) == one.folder &&
           files_of(one).empty();
  });
  return unlisted == distributions_.end() ? nullptr : &*unlisted;
}

std::optional<std::string> PythonEnvironment::folder_that_holds(const std::string& path) const {
  const std::string whole = platform::in_real_folder(path);
  std::optional<std::string> innermost;
  for (const auto& [folder, source] : sources_) {
    if (whole.starts_with(folder + '/')) innermost = folder;  // the map has an inner folder after its outer
  }
  // Python itself may be installed below the current folder.
  const std::string standard = platform::resolved_path(python_.standard_library) + '/';
  const bool is_standard = !python_.standard_library.empty() && whole.starts_with(standard);
  return is_standard && !innermost.value_or("").starts_with(standard) ? std::nullopt : innermost;
}

std::string PythonEnvironment::module_of(const std::string& path) const {
  const std::optional<std::string> folder = folder_that_holds(path);
  const std::string rest = folder ? platform::in_real_folder(path).substr(folder->size() + 1) : "";
  return rest.substr(0, rest.find_first_of("/."));
}

Source PythonEnvironment::source_of(const std::string& folder) const {
  const auto found = sources_.find(folder);
  return found == sources_.end() ? Source::environment : found->second;
}

std::optional<std::string> PythonEnvironment::folder_of(std::string_view module) const {
  for (const std::string& folder : python_.folders) {
    const std::string path = text::format("{}/{}", folder, module);
    if (platform::exists(path + "/__init__.py")) return platform::in_real_folder(path);
  }
  return std::nullopt;
}

std::string PythonEnvironment::read(std::string_view module, const char* file) const {
  const std::optional<std::string> folder = folder_of(module);
  return folder ? platform::read_file(*folder + '/' + file).value_or("") : "";
}

std::string PythonEnvironment::show(const std::string& path) const {
  const std::optional<std::string> folder = folder_that_holds(path);
  const bool is_own = folder && source_of(*folder) == Source::environment;
  return text::printable(platform::in_real_folder(path).substr(is_own ? folder->size() + 1 : 0));
}

std::string PythonEnvironment::describe_source(const std::string& folder) const {
  switch (source_of(folder)) {
    case Source::current_folder: return "the current folder";
    case Source::python_path: return text::printable(folder) + " on PYTHONPATH";
    case Source::user_site: return "the user's site folder " + text::printable(folder);
    case Source::environment: break;
  }
  return "";
}

std::string PythonEnvironment::describe(const Distribution& distribution) const {
  if (const std::string source = describe_source(distribution.folder); !source.empty())
    return text::format("{} from {}", distribution.label(), source);
  const Distribution* conda = distribution.installer == "conda" ? nullptr : conda_package_of(distribution);
  return distribution.label() + (conda == nullptr ? "" : " (pip's, over conda's " + conda->version + ')');
}

}  // namespace gpudibs::packages
