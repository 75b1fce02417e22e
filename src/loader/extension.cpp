#include "loader/extension.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "base/version.hpp"
#include "loader/evidence.hpp"
#include "loader/imports.hpp"
#include "platform/path.hpp"

namespace gpudibs::loader {
namespace {

/// Whether a library has the code with which NumPy's C headers load NumPy, in a version that knows only the
/// module names of NumPy 1. Bindings that load NumPy by code of their own often work with both.
bool uses_numpy_1(const std::string& path) {
  bool found = false;
  try_reading(path, [&](const binary::Reader& file) {
    const binary::Elf elf = binary::read_elf(file);
    const binary::Section* strings = elf.find(".rodata");
    if (strings == nullptr) return;
    const auto has = [&](std::string_view text) { return elf.content(*strings).find(text, 0).has_value(); };
    found = has("module compiled against ABI version") && has("numpy.core.") && !has("numpy._core");
  });
  return found;
}

}  // namespace

std::optional<Fault> built_for_another_python(const Subject& subject) {
  const std::string tag = subject.environment.python_tag();
  const auto is_foreign = [&](const std::string& path) {
    return text::contains(platform::base_name(path), ".cpython-") &&
           !text::contains(path, ".cpython-" + tag + '-');
  };
  const auto is_possible = [&](const std::string& path) {
    return !is_foreign(path) && !platform::base_name(path).starts_with("lib");
  };
  const auto foreign = std::ranges::find_if(subject.libraries, is_foreign);
  if (tag.empty() || subject.package.module.empty() || foreign == subject.libraries.end() ||
      std::ranges::any_of(subject.libraries, is_possible))
    return std::nullopt;
  return Fault{text::format("{} is for another Python than {}", describe_file(*foreign, subject.environment),
                            subject.environment.python().version),
               {},
               "Install it again for this Python, and see that PYTHONPATH leads to no other's packages"};
}

std::optional<Fault> lacks_entry_point(const Subject& subject, ElfCache& files) {
  const std::optional<std::string> folder = subject.environment.folder_of(subject.package.module);
  std::optional<Imports> imports;  // read only if there is a suspect, since that takes long
  for (const std::string& path : subject.libraries) {
    const std::string_view file = platform::base_name(path);
    const std::string name(file.substr(0, file.find('.')));
    const std::string module = platform::parent_of(path) + '/' + name;
    const bool is_for_this_python =
        file == name + ".so" || file == name + ".abi3.so" ||
        text::contains(file, ".cpython-" + subject.environment.python_tag() + '-');
    if (!is_for_this_python || name.starts_with("lib") || platform::exists(module + "/__init__.py")) continue;
    const Symbols* symbols = files.symbols(path);
    if (symbols == nullptr || symbols->exports.has("PyInit_" + name) ||
        symbols->exports.has("PyModExport_" + name))
      continue;
    if (!imports) imports = folder ? imports_of(*folder) : Imports();
    const bool is_top_level =
        name == subject.package.module && subject.environment.module_of(path) == name && !folder;
    if (!imports->always.contains(module) && !is_top_level) continue;
    return Fault{text::format("{} is imported as a module, but has no function PyInit_{}",
                              describe_file(path, subject.environment), text::printable(name)),
                 {},
                 "Build it again, with a module name that is the same as its file's"};
  }
  return std::nullopt;
}

std::optional<Fault> built_for_numpy_1(const packages::PythonEnvironment& environment,
                                       const Distribution& distribution) {
  const Distribution* numpy = environment.find("numpy");
  if (numpy == nullptr || numpy == &distribution || satisfies(numpy->version, "<2")) return std::nullopt;
  for (const packages::RecordedFile& file : distribution.binaries) {
    const std::string_view name = platform::base_name(file.path);
    const bool is_plain_library = name.starts_with("lib") && !text::contains(name, "python");
    if (!name.ends_with(".so") || is_plain_library || !uses_numpy_1(file.path)) continue;
    Fault fault{text::format("{} was built for NumPy 1, and {} is installed",
                             describe_file(file.path, environment), environment.describe(*numpy)),
                {{.install = {{"numpy", "<2"}}}}};
    if (!is_framework(distribution)) fault.fixes.push_back(upgrade_of(distribution));
    fault.module = import_name_of(distribution);
    return fault;
  }
  return std::nullopt;
}

}  // namespace gpudibs::loader
