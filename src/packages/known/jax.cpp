#include <algorithm>

#include "base/format.hpp"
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
  return cuda_major_of(environment, package).has_value();
}

/// On import, jax checks the version of jaxlib, and jaxlib checks the version of its CUDA plug-in.
std::optional<Problem> jax_mismatch(const PythonEnvironment& environment, const Package& package) {
  const Distribution* jax = environment.find("jax");
  const Distribution* jaxlib = environment.find("jaxlib");
  if (jax == nullptr || jaxlib == nullptr) return std::nullopt;
  const auto own = std::ranges::find(jax->requirements, "jaxlib", &Requirement::name);
  if (own != jax->requirements.end() && !own->extra && jax->installer != "conda" &&
      !satisfies(jaxlib->version, own->specifier)) {
    return Problem{
        text::format("{} refuses {}, since it requires {}", jax->label(), jaxlib->label(), own->text()),
        environment.run_pip("install", {own->text()})};
  }
  for (const Distribution* part : package.distributions) {
    if (!part->name.ends_with("-plugin") ||
        version_numbers(part->version) == version_numbers(jaxlib->version))
      continue;
    return Problem{text::format("{} refuses {}, whose version must be its own, and runs only on the CPU",
                                jaxlib->label(), part->label()),
                   environment.run_pip("install", {text::format("{}=={}", part->name, jaxlib->version)})};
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
    .always_examined = true,
    .preloads_wheels = true,
    .compiles_kernels = true,
    .cuda_major = cuda_of_jax,
    .has_cuda = jax_has_cuda,
    .refusal = jax_mismatch,
    .how_to_get_build = how_to_switch_cuda};

}  // namespace gpudibs::packages
