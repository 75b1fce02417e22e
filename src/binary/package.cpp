#include "binary/package.hpp"

#include <algorithm>

#include "os/file.hpp"
#include "os/installed.hpp"
#include "text/strings.hpp"

namespace gpudibs::binary {
namespace {

std::string normalised(std::string_view name) {
  std::string plain = text::lower(name);
  std::ranges::replace_if(plain, [](char c) { return c == '-' || c == '.'; }, '_');
  return plain;
}

void add_distribution(std::vector<std::string>& paths, const std::string& folder, const std::string& name,
                      const std::string& module) {
  for (const std::string& info : os::entries_of(folder)) {
    if (!info.ends_with(".dist-info")) continue;
    std::string_view stem = os::base_name(info);
    const bool named = normalised(text::take_until(stem, '-')) == normalised(name);
    if (!named && (paths.empty() || text::contains(name, "."))) continue;
    const std::string record = '\n' + os::read_file(info + "/RECORD", 64_MiB).value_or("");
    if (!named && !text::contains(record, '\n' + module + "/__init__.py,")) continue;
    for (std::string_view line : text::words(record, "\r\n")) {
      const std::string path = folder + '/' + std::string(text::take_until(line, ','));
      // Scripts in bin/ are not the package's code.
      if (!text::contains(path, "/../bin/") && os::exists(path)) paths.push_back(path);
    }
  }
}

}  // namespace

std::vector<std::string> package_paths(const std::string& name, const Options& options) {
  if (name.empty() || text::contains(name, "/") || name.starts_with('.')) return {};
  std::string module = name;
  std::ranges::replace(module, '.', '/');
  for (const std::string& folder : os::python_folders(options)) {
    const std::string path = text::join({folder, module}, "/");
    std::vector<std::string> paths =
        os::entries_of(os::parent_of(path), std::string(os::base_name(path)) + '.');
    std::erase_if(paths,
                  [](const std::string& file) { return !file.ends_with(".so") && !file.ends_with(".py"); });
    if (os::is_directory(path)) paths.push_back(path);
    add_distribution(paths, folder, name, module);
    if (!paths.empty()) return paths;
  }
  return {};
}

}  // namespace gpudibs::binary
