#include "binary/target.hpp"

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"

namespace gpudibs::binary {

Target read_target(const std::string& name, const Inspection& inspection, const Options& options) {
  platform::require(platform::Ability::binary_checks);
  std::optional<Target> on_disk;
  if (platform::exists(name)) {
    on_disk = Target{.files = inspect_path(name, inspection, options)};
    // A folder with no binary, such as a clone of the project, must not hide the installed package.
    if (!on_disk->files.empty() || !platform::is_directory(name)) return *on_disk;
  }
  for (platform::Python& python : platform::find_pythons(options)) {
    const auto environment = std::make_shared<const packages::PythonEnvironment>(std::move(python));
    if (std::optional<packages::Package> package = find_package(*environment, name))
      return read_package(environment, std::move(*package), inspection, options);
  }
  if (on_disk) return *on_disk;
  throw InputError(text::format("can't read {}: {}, and no installed Python package has that name",
                                text::printable(name),
                                platform::check_access(name, platform::Access::list).message()));
}

Target read_package(std::shared_ptr<const packages::PythonEnvironment> environment, packages::Package package,
                    const Inspection& inspection, const Options& options) {
  Target target{std::move(environment)};
  target.files = inspect_installed(package.paths, inspection, options, target.warnings);
  target.package = std::move(package);
  return target;
}

}  // namespace gpudibs::binary
