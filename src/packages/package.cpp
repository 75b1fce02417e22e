#include "packages/package.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "packages/known/known.hpp"
#include "platform/path.hpp"

namespace gpudibs::packages {
namespace {

/// The paths of a module's folder or .py and .so files, in the first folder on Python's path that has any.
std::vector<std::string> module_paths(const PythonEnvironment& environment, std::string module) {
  std::ranges::replace(module, '.', '/');
  for (const std::string& folder : environment.python().folders) {
    const std::string path = text::join({platform::resolved_path(folder), module}, "/");
    std::vector<std::string> paths =
        platform::entries_of(platform::parent_of(path), std::string(platform::base_name(path)) + '.');
    std::erase_if(paths,
                  [](const std::string& file) { return !file.ends_with(".so") && !file.ends_with(".py"); });
    if (platform::is_directory(path)) paths.push_back(path);
    if (!paths.empty()) return paths;
  }
  return {};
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
    if (one.folder == platform::parent_of(*folder)) return false;
    installed = true;
  }
  return installed;
}

}  // namespace

std::optional<int> cuda_major_in(std::string_view name) {
  for (const std::string_view mark : {"cuda1", "-cu1"}) {
    const std::size_t at = name.rfind(mark);
    if (at != std::string_view::npos) return text::to_integer(name.substr(at + mark.size() - 1, 2));
  }
  return std::nullopt;
}

std::optional<Package> find_package(const PythonEnvironment& environment, const std::string& name) {
  if (name.empty() || text::contains(name, "/") || name.starts_with('.')) return std::nullopt;
  Package package{name, module_paths(environment, name)};
  const Distribution* named = environment.find(normalise(name));
  if (package.paths.empty() && named == nullptr) return std::nullopt;
  if (package.paths.empty() && named->editable)
    throw InputError(text::printable(name) + " is installed in editable mode, so its code is in its project",
                     "Name that folder, or the library in it");
  if (package.paths.empty() && !named->modules.empty() && named->modules.front() != "nvidia") {
    const auto alike = std::ranges::find_if(
        named->modules, [&](const std::string& one) { return named->name.starts_with(normalise(one)); });
    package.module = alike == named->modules.end() ? named->modules.front() : *alike;
  }

  if (!package.paths.empty() && is_shadowed(environment, package.module)) return package;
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
