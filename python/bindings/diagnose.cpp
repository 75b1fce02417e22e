#include "bindings.hpp"

namespace gpudibs::python {

void bind_diagnose(nb::module_& module) {
  define(module, "doctor", [](const std::optional<nb::bytes>& python, bool no_import) {
    const auto examine = [&](Options options) {
      options.no_import = no_import;
      return doctor(options);
    };
    return to_python(blocking_with_sys_path(examine, to_path(python)));
  });
  define(module, "check",
         [](const nb::bytes& target, const std::vector<std::string>& gpus, std::optional<std::string> driver,
            const std::optional<nb::bytes>& python, bool no_import) {
           Deployment deployment{.driver = std::move(driver)};
           for (const std::string& gpu : gpus) add_gpu(deployment, gpu);
           const std::string path = to_path(target);
           const auto examine = [&](Options options) {
             options.no_import = no_import;
             return check(path, deployment, options);
           };
           return to_python(blocking_with_sys_path(examine, to_path(python)));
         });
}

}  // namespace gpudibs::python
