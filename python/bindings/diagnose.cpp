#include "base/transformed.hpp"
#include "bindings.hpp"

namespace gpudibs::python {

void bind_diagnose(nb::module_& module) {
  using namespace nb::literals;

  module.def(
      "doctor",
      [](const std::optional<nb::bytes>& python) {
        return to_python(blocking_with_sys_path(doctor, to_path(python)));
      },
      "python"_a.none());
  module.def(
      "build_plan",
      [](nb::handle given) {
        const auto cuda_major = argument<std::optional<int>>(given, "cuda_major must be a number like 12");
        return to_python(
            blocking_with_sys_path([&](const Options& options) { return build_plan(cuda_major, options); }));
      },
      "cuda_major"_a.none());
  module.def("plan_without_kernels",
             [] { return to_python(BuildPlan{.reason = "CPU build: it has no CUDA sources"}); });
  module.def(
      "check",
      [](const nb::bytes& target, const std::vector<std::string>& gpus, std::optional<std::string> driver,
         const std::optional<nb::bytes>& python) {
        const Deployment deployment{.gpus = transformed(gpus, parse_capability), .driver = std::move(driver)};
        const std::string path = to_path(target);
        return to_python(blocking_with_sys_path(
            [&](const Options& options) { return check(path, deployment, options); }, to_path(python)));
      },
      "target"_a, "gpus"_a, "driver"_a.none(), "python"_a.none());
}

}  // namespace gpudibs::python
