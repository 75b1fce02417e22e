#include "packages/shadows.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"

namespace gpudibs::packages {
namespace {

/// The file or folder from which Python would import a top-level module, if `folder` has one.
std::optional<std::string> module_in(const std::string& folder, const std::string& module) {
  std::string path = text::format("{}/{}", folder, module);
  if (platform::exists(path + "/__init__.py")) return path;
  return platform::exists(path + ".py") ? std::optional(path + ".py") : std::nullopt;
}

}  // namespace

std::vector<Shadow> shadows_in(const PythonEnvironment& environment) {
  std::vector<Shadow> shadows;
  const platform::Python& python = environment.python();
  for (auto folder = python.folders.begin(); folder != python.folders.end(); ++folder) {
    const Source source = environment.source_of(*folder);
    if (source == Source::environment) continue;
    for (const std::string& entry : platform::entries_of(*folder)) {
      const std::string_view name = platform::base_name(entry);
      const std::string module(name.substr(0, name.find('.')));
      if ((name != module && !name.ends_with(".py")) || module_in(*folder, module) != entry ||
          std::ranges::count(shadows, module, &Shadow::module) > 0)
        continue;
      const auto hidden = std::ranges::find_if(environment.distributions(), [&](const Distribution& one) {
        return std::ranges::count(one.modules, module) > 0 && !one.project &&
               std::find(folder + 1, python.folders.end(), one.folder) != python.folders.end();
      });
      // The user's site folder comes after the standard library, and nothing imports Python's own tests.
      if (source != Source::user_site && module != "test" && module_in(python.standard_library, module)) {
        shadows.push_back({module, entry, nullptr});
      } else if (hidden != environment.distributions().end()) {
        shadows.push_back({module, entry, &*hidden});
      }
    }
  }
  return shadows;
}

bool is_namesake(const PythonEnvironment& environment, const Shadow& shadow) {
  if (shadow.hidden == nullptr) return true;
  const std::string folder = platform::parent_of(shadow.path);
  const bool is_deliberate =
      environment.source_of(folder) != Source::current_folder && !shadow.path.ends_with(".py");
  if (is_deliberate || environment.find(shadow.hidden->name)->folder == folder) return false;
  const std::optional<std::string> installed = module_in(shadow.hidden->folder, shadow.module);
  if (!installed || installed->ends_with(".py")) return false;
  std::vector<std::string> files = platform::entries_of(*installed);
  std::erase_if(files, [](const std::string& file) { return !file.ends_with(".py"); });
  const auto shared = std::ranges::count_if(files, [&](const std::string& file) {
    return platform::exists(text::format("{}/{}", shadow.path, platform::base_name(file)));
  });
  return 2 * shared < std::ssize(files);
}

std::vector<Fix> fixes_to_leave_out(const PythonEnvironment& environment, const std::string& folder) {
  if (environment.source_of(folder) == Source::user_site)
    return {{.commands = {"export PYTHONNOUSERSITE=1"}}};
  for (const std::string& entry : platform::folders_listed_in("PYTHONPATH")) {
    if (environment.source_of(folder) == Source::python_path && platform::resolved_path(entry) == folder)
      return {{.commands = {platform::command_to_remove("PYTHONPATH", entry)}}};
  }
  return {};
}

Fault fault_of(const PythonEnvironment& environment, const Shadow& shadow) {
  const std::string folder = platform::parent_of(shadow.path);
  const std::string name(platform::base_name(shadow.path));
  const Distribution* owner =
      environment.owner_of(name == shadow.module ? shadow.path + "/__init__.py" : shadow.path);
  Fault fault{text::format("{} from {} hides {}", owner == nullptr ? text::printable(name) : owner->label(),
                           environment.describe_source(folder),
                           shadow.hidden == nullptr ? "Python's own " + text::printable(shadow.module)
                                                    : "the installed " + shadow.hidden->label()),
              fixes_to_leave_out(environment, folder), "Run Python from another folder"};
  const std::string renamed = text::format("{}/my_{}", folder, name);
  if (owner == nullptr && is_namesake(environment, shadow) && !platform::exists(renamed)) {
    fault.fixes = {{.commands = {text::format("mv -n {} {}", text::shell_quote(shadow.path),
                                              text::shell_quote(renamed))},
                    .note = text::printable(
                        text::format(", and import it as my_{} where you mean yours", shadow.module))}};
  }
  return fault;
}

}  // namespace gpudibs::packages
