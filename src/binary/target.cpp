#include "binary/target.hpp"

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "platform/path.hpp"

namespace gpudibs::binary {

Target read_target(const std::string& name, const Inspection& inspection, const Options& options) {
  if (platform::exists(name)) return {.files = inspect_path(name, inspection, options)};
  for (platform::Python& python : platform::find_pythons(options)) {
    const auto environment = std::make_shared<const packages::Environment>(std::move(python));
    if (std::optional<packages::Package> package = find_package(*environment, name))
      return read_package(environment, std::move(*package), inspection, options);
  }
  throw InputError(text::format("can't read {}: {}, and no installed Python package has that name",
                                text::printable(name),
                                platform::check_access(name, platform::Access::list).message()));
}

Target read_package(std::shared_ptr<const packages::Environment> environment, packages::Package package,
                    const Inspection& inspection, const Options& options) {
  Target target{std::move(environment)};
  target.files = inspect_installed(package.paths, inspection, options, target.warnings);
  target.package = std::move(package);
  return target;
}

}  // namespace gpudibs::binary
