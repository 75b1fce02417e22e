#include "packages/package.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "packages/known/known.hpp"
#include "platform/path.hpp"

namespace gpudibs::packages {
namespace {

bool is_dotted_name(std::string_view name) {
  const auto is_identifier = [](std::string_view part) {
    return !part.empty() && !text::is_digit(part.front()) && std::ranges::all_of(part, [](char c) {
      return text::is_letter(c) || text::is_digit(c) || c == '_';
    });
  };
  return std::ranges::all_of(text::split(name, '.'), is_identifier);
}

/// The folder or file of a module to which an editable install's import hook leads.
std::string path_in_project(const Distribution& distribution, const std::string& module) {
  for (const std::string& path : paths_in_import_hook(distribution)) {
    if (path.ends_with('/' + module) || path.ends_with('/' + module + ".py")) return path;
    if (path.ends_with('/' + module + "/__init__.py")) return platform::parent_of(path);
  }
  throw InputError(distribution.name + " is installed in editable mode, so its code is in its project",
                   "Name that folder, or the library in it");
}

/// Whether an installed package holds native code for `module`, as conda's libtorch does for torch.
bool is_part_of(const Distribution& distribution, const std::string& module) {
  const std::string_view name = distribution.name;
  for (const std::string_view part : text::words(known_package(module).parts)) {
    if (name.starts_with(part)) return true;
  }
  const std::string library = "lib" + normalise(module);
  return name == library || name.starts_with(library + "-cu");
}

/// Whether the installed `module` is hidden by a copy that pip or conda did not install, as on PYTHONPATH.
bool is_shadowed(const PythonEnvironment& environment, const std::string& module) {
  const std::optional<std::string> folder = environment.folder_of(module);
  bool installed = false;
  for (const Distribution& one : environment.distributions()) {
    if (!folder || std::ranges::count(one.modules, module) == 0) continue;
    if (one.project || one.folder == platform::parent_of(*folder)) return false;
    installed = true;
  }
  return installed;
}

/// The names of the package that a distribution holds, without its files.
Package package_of(const Distribution& distribution) {
  std::string name = import_name_of(distribution);
  if (name.empty() && distribution.project) {
    name = distribution.name;
    std::ranges::replace(name, '-', '_');
  }
  if (name.starts_with("nvidia.") || name == "nvidia" || !is_dotted_name(name)) name.clear();
  // A namespace such as `google` stands for no one package, unless a library of the package's lies in it.
  const auto& modules = distribution.modules;
  const bool has_module = !modules.empty() && modules.front() != "nvidia";
  const std::string top = name.empty() && has_module ? modules.front() : name.substr(0, name.find('.'));
  const bool is_own = distribution.project || std::ranges::count(modules, top) > 0;
  return {.module = is_own ? top : distribution.name, .import_name = name};
}

/// Adds `named`, which may be null, and the other installed packages that hold a package's code.
void add_distributions(Package& package, const PythonEnvironment& environment, const Distribution* named) {
  if (named != nullptr) package.distributions.push_back(named);
  for (const Distribution& other : environment.distributions()) {
    const bool shadowed = environment.find(other.name) != &other;
    if (&other != named && !shadowed &&
        (std::ranges::count(other.modules, package.module) > 0 || is_part_of(other, package.module)))
      package.distributions.push_back(&other);
  }
  for (const Distribution* distribution : package.distributions) {
    for (const RecordedFile& file : distribution->binaries) package.paths.push_back(file.path);
  }
  if (const std::string plug_ins(known_package(package.module).plug_ins); !plug_ins.empty())
    std::ranges::copy(module_paths(environment, plug_ins), std::back_inserter(package.paths));
}

}  // namespace

std::optional<int> cuda_major_in(std::string_view name) {
  for (const std::string_view mark : {"cuda1", "-cu1"}) {
    const std::size_t at = name.rfind(mark);
    if (at != std::string_view::npos) return text::to_integer(name.substr(at + mark.size() - 1, 2));
  }
  return std::nullopt;
}

std::vector<std::string> module_paths(const PythonEnvironment& environment, std::string module) {
  std::ranges::replace(module, '.', '/');
  std::vector<std::string>
      portions;  // of a namespace package, which counts only if nothing else has the name
  for (const std::string& folder : environment.python().folders) {
    const std::string path = text::join({folder, module}, "/");
    std::vector<std::string> paths =
        platform::entries_of(platform::parent_of(path), std::string(platform::base_name(path)) + '.');
    std::erase_if(paths,
                  [](const std::string& file) { return !file.ends_with(".so") && !file.ends_with(".py"); });
    if (platform::exists(path + "/__init__.py")) paths.push_back(path);
    if (!paths.empty()) return paths;
    if (platform::is_directory(path) && environment.source_of(folder) != Source::current_folder)
      portions.push_back(path);
  }
  return portions;
}

std::optional<Package> find_package(const PythonEnvironment& environment, const std::string& name) {
  if (name.empty() || text::contains(name, "/") || name.starts_with('.')) return std::nullopt;
  const std::string top = name.substr(0, name.find('.'));
  const bool is_file_name = is_shared_library(name) || name.ends_with(".whl") || name.ends_with(".py");
  // NVIDIA's wheels share the package `nvidia`, but have nothing to do with each other.
  if (top != name && top != "nvidia" && is_dotted_name(name) && !is_file_name && environment.folder_of(top)) {
    std::optional<Package> whole = find_package(environment, top);
    if (whole) whole->import_name = name;
    return whole;
  }

  Package package{name, module_paths(environment, name), {}, is_dotted_name(name) ? name : ""};
  const Distribution* named = environment.find(normalise(name));
  const auto lists_it = [&](const Distribution& one) { return std::ranges::count(one.modules, name) > 0; };
  const auto lister = std::ranges::find_if(environment.distributions(), lists_it);
  if (package.paths.empty() && lister == environment.distributions().end()) {
    if (named == nullptr) return std::nullopt;
    package = package_of(*named);
  }
  if (named == nullptr && package.paths.empty()) named = &*lister;
  if (package.paths.empty() && named->project) {
    package.paths = module_paths(environment, package.module);
    if (package.paths.empty()) package.paths = {path_in_project(*named, package.module)};
  }
  if (package.paths.empty() || !is_shadowed(environment, package.module))
    add_distributions(package, environment, named);
  return package;
}

std::optional<int> cuda_major_of(const PythonEnvironment& environment, const Package& package) {
  for (const Distribution* distribution : package.distributions) {
    if (const std::optional<int> major = cuda_major_in(distribution->name)) return major;
  }
  return ask(&KnownPackage::cuda_major, environment, package);
}

std::optional<std::string> quoted_after(std::string_view source, std::string_view key) {
  const std::string_view line = text::line_after(source, key);
  const std::size_t start = line.find_first_of("'\"");
  if (start == std::string_view::npos) return std::nullopt;
  std::string_view rest = line.substr(start + 1);
  return text::printable(text::take_until(rest, line[start]));
}

}  // namespace gpudibs::packages
