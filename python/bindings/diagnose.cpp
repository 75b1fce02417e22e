#include "base/transformed.hpp"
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
  define(module, "build_plan", [](nb::handle given) {
    const auto cuda_major = argument<std::optional<int>>(given, "cuda_major must be a number like 12");
    return to_python(
        blocking_with_sys_path([&](const Options& options) { return build_plan(cuda_major, options); }));
  });
  define(module, "plan_without_kernels",
         [] { return to_python(BuildPlan{.reason = "CPU build: it has no CUDA sources"}); });
  define(module, "check",
         [](const nb::bytes& target, const std::vector<std::string>& gpus, std::optional<std::string> driver,
            const std::optional<nb::bytes>& python, bool no_import) {
           const Deployment deployment{.gpus = transformed(gpus, parse_capability),
                                       .driver = std::move(driver)};
           const std::string path = to_path(target);
           const auto examine = [&](Options options) {
             options.no_import = no_import;
             return check(path, deployment, options);
           };
           return to_python(blocking_with_sys_path(examine, to_path(python)));
         });
}

}  // namespace gpudibs::python
