#include "binary/package.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"
#include "platform/file.hpp"
#include "platform/installed.hpp"
#include "platform/path.hpp"

namespace gpudibs::binary {
namespace {

std::string normalised(std::string_view name) {
  std::string plain = text::lower(name);
  std::ranges::replace_if(plain, [](char c) { return c == '-' || c == '.'; }, '_');
  return plain;
}

/// The code of such a distribution is in its project, and what it records is only the way there.
bool is_editable(const std::string& info) {
  std::string origin = platform::read_file(info + "/direct_url.json").value_or("");
  std::erase(origin, ' ');
  return text::contains(origin, "\"editable\":true");
}

/// False if the name is that of an editable distribution whose module is not here.
bool add_distribution(std::vector<std::string>& paths, const std::string& folder, const std::string& name,
                      const std::string& module) {
  for (const std::string& info : platform::entries_of(folder)) {
    if (!info.ends_with(".dist-info")) continue;
    std::string_view stem = platform::base_name(info);
    const bool named = normalised(text::take_until(stem, '-')) == normalised(name);
    if (!named && (paths.empty() || text::contains(name, "."))) continue;
    if (paths.empty() && is_editable(info)) return false;
    const std::string record = '\n' + platform::read_file(info + "/RECORD", 64_MiB).value_or("");
    if (!named && !text::contains(record, '\n' + module + "/__init__.py,")) continue;
    for (std::string_view line : text::words(record, "\r\n")) {
      const std::string path = folder + '/' + std::string(text::take_until(line, ','));
      // Scripts in bin/ are not the package's code.
      if (!text::contains(path, "/../bin/") && platform::exists(path)) paths.push_back(path);
    }
  }
  return true;
}

}  // namespace

std::vector<std::string> package_paths(const std::string& name, const Options& options) {
  if (name.empty() || text::contains(name, "/") || name.starts_with('.')) return {};
  std::string module = name;
  std::ranges::replace(module, '.', '/');
  bool editable = false;
  for (const std::string& folder : platform::python_folders(options)) {
    const std::string path = text::join({folder, module}, "/");
    std::vector<std::string> paths =
        platform::entries_of(platform::parent_of(path), std::string(platform::base_name(path)) + '.');
    std::erase_if(paths,
                  [](const std::string& file) { return !file.ends_with(".so") && !file.ends_with(".py"); });
    if (platform::is_directory(path)) paths.push_back(path);
    if (!add_distribution(paths, folder, name, module)) editable = true;
    if (!paths.empty()) return paths;
  }
  if (editable)
    throw InputError(text::printable(name) + " is installed in editable mode, so its code is in its project",
                     "Name that folder, or the library in it");
  return {};
}

}  // namespace gpudibs::binary
