#include "base/format.hpp"
#include "base/python_source.hpp"
#include "base/version.hpp"
#include "packages/known/known.hpp"
#include "platform/path.hpp"

namespace gpudibs::packages {
namespace {

std::optional<int> cuda_of_jax(const PythonEnvironment& environment, const Package& /*package*/) {
  const auto plug_ins =
      platform::entries_of(environment.folder_of("jax").value_or("") + "_plugins", "xla_cuda");
  return plug_ins.empty() ? std::nullopt : cuda_major_in(plug_ins.back());
}

bool jax_has_cuda(const PythonEnvironment& environment, const Package& package) {
  // Before there were plug-ins, jaxlib itself had the CUDA code.
  const auto in_jaxlib =
      platform::entries_of(environment.folder_of("jaxlib").value_or("") + "/cuda", "_blas");
  return cuda_major_of(environment, package) || !in_jaxlib.empty();
}

/// On import, jaxlib checks the version of its CUDA plug-in.
std::optional<Fault> jax_mismatch(const PythonEnvironment& environment, const Package& package) {
  const Distribution* jaxlib = environment.find("jaxlib");
  if (jaxlib == nullptr) return std::nullopt;
  for (const Distribution* part : package.distributions) {
    if (!part->name.ends_with("-plugin") ||
        version_numbers(part->version) == version_numbers(jaxlib->version))
      continue;
    return Fault{text::format("{} refuses {}, whose version must be its own, and runs only on the CPU",
                              jaxlib->label(), part->label()),
                 {{.install = {{part->name, "==" + public_version(jaxlib->version)}}}}};
  }
  return std::nullopt;
}

}  // namespace

const KnownPackage known_jax{
    .module = "jax",
    .parts = "jaxlib jax-cuda",
    .plug_ins = "jax_plugins",
    .required_files = "xla_cuda_plugin.so",
    .opener = "xla_cuda_plugin.so",
    .opened_later = "libcudart libcublas libcupti libcufft libcusolver libcusparse libcudnn",
    .compiler_file = "xla_cuda_plugin.so",
    .on_conda = "'jaxlib=*=cuda*'",
    .on_pypi = "jax[cuda{}]",
    .operation = &python_source::jax_operation,
    .always_examined = true,
    .preloads_wheels = true,
    .compiles_kernels = true,
    .cuda_major = cuda_of_jax,
    .has_cuda = jax_has_cuda,
    .refusal = jax_mismatch,
    .how_to_get_build = how_to_switch_cuda};

}  // namespace gpudibs::packages
