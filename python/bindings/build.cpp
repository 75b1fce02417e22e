// What the setuptools helper calls.

#include <nanobind/stl/pair.h>

#include "bindings.hpp"

namespace gpudibs::python {

void bind_build(nb::module_& module) {
  define(module, "build_plan", [](nb::handle given) {
    const auto cuda_major = argument<std::optional<int>>(given, "cuda_major must be a number like 12");
    return to_python(
        blocking_with_sys_path([&](const Options& options) { return build_plan(cuda_major, options); }));
  });
  define(module, "build_plan_for_torch", [](const std::string& version, const std::string& cuda) {
    return to_python(blocking_with_sys_path(
        [&](const Options& options) { return build_plan_for({version, cuda}, options); }));
  });
  define(module, "plan_without_kernels", [] {
    return to_python(BuildPlan{.reason = "CPU build: it has no CUDA sources", .jobs = compiler_jobs()});
  });
  define(module, "is_cuda_library", [](const std::string& name) { return is_cuda_library(name); });
  define(module, "remake", [](const nb::bytes& output, const std::string& recipe, int jobs, nb::handle make) {
    const std::string path = to_path(output);
    const GilRelease released;
    remake(path, recipe, jobs, [make] {
      const GilReacquire held;
      call_python(make);
      return true;
    });
  });
  define(
      module, "compile_kernels",
      [](const nb::bytes& output, const std::vector<nb::bytes>& sources, const std::vector<nb::bytes>& nvcc,
         const nb::bytes& host_compiler, const std::vector<nb::bytes>& device_link_flags, int jobs) {
        const Kernels kernels{to_path(output),        to_paths(sources),           to_paths(nvcc),
                              to_path(host_compiler), to_paths(device_link_flags), jobs};
        const Compilation done =
            blocking([&](const Options& /*options*/) { return compile_kernels(kernels); });
        return std::pair(done.succeeded, to_python(done.log));
      });
}

}  // namespace gpudibs::python
