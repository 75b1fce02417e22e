#include "check/gpu_code.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "cuda/libraries.hpp"
#include "cuda/release.hpp"
#include "loader/known.hpp"
#include "loader/remedy.hpp"
#include "model/machine.hpp"
#include "packages/torch.hpp"
#include "platform/installed.hpp"
#include "platform/path.hpp"

namespace gpudibs {
namespace {

Capability oldest_gpu_of(int cuda_major) {
  if (cuda_major >= 13) return {7, 5};
  return cuda_major == 12 ? Capability{5, 0} : Capability{3, 5};
}

/// The major version of CUDA with which it compiles kernels as it runs, which is 0 if unknown. Nothing if it
/// does not.
std::optional<int> run_time_compiler(const binary::Target& target) {
  if (target.package && loader::known_package(target.package->module).compiles_kernels) {
    const std::optional<int> major = cuda_major_of(*target.environment, *target.package);
    return major || target.package->module == "jax" ? major : 0;
  }
  for (const binary::Binary& file : target.files) {
    if (file.name.ends_with("/xla_cuda_plugin.so")) return packages::cuda_major_in(file.name).value_or(0);
  }
  // One with kernels of its own depends on those, whatever else it compiles.
  if (std::ranges::any_of(target.files,
                          [](const binary::Binary& file) { return !describe_code(images_of(file)).empty(); }))
    return std::nullopt;
  for (const binary::Binary& file : target.files) {
    for (const std::string& library : file.needed) {
      if (library.starts_with("libnvrtc.so") && !loader::is_vendored(file.name))
        return cuda_major_of(library).value_or(0);
    }
  }
  return std::nullopt;
}

Judgement judge_compiler(int cuda_major, const GpuAndDriver& target) {
  if (const std::optional<std::string> need = unmet_need(target.cuda_release, cuda_major))
    return {Fit::wont_run, "it needs " + *need, "Update the driver, or install a build for an older CUDA"};
  if (target.gpu < oldest_gpu_of(cuda_major))
    return {Fit::wont_run,
            text::format("it compiles its kernels with CUDA {}, which starts at {}", cuda_major,
                         to_string(oldest_gpu_of(cuda_major))),
            "Install a build for an older CUDA"};
  return {Fit::jit, "it compiles its kernels as it runs" +
                        (cuda_major == 0 ? "" : text::format(", with CUDA {}", cuda_major))};
}

/// For jax or cupy.
std::string how_to_switch_cuda(const packages::PythonEnvironment& environment,
                               const packages::Package& package, int major) {
  const bool is_jax = package.module == "jax";
  const packages::Distribution* own = environment.find(package.module);
  if (own != nullptr && own->installer == "conda")
    return text::format("Run `conda install -c conda-forge {} cuda-version={}`",
                        is_jax ? "'jaxlib=*=cuda*'" : "cupy", major);
  std::vector<std::string> builds;
  for (const packages::Distribution* one : package.distributions) {
    if (is_gpu_build(*one)) builds.push_back(one->name);
  }
  const std::string install = environment.pip(
      "install", {is_jax ? text::format("jax[cuda{}]", major) : text::format("cupy-cuda{}x", major)});
  return text::format("Run `{}{}`", builds.empty() ? "" : environment.pip("uninstall -y", builds) + " && ",
                      install);
}

/// Names the build that would suit, for the packages that come in several.
std::optional<std::string> how_to_get_build(const binary::Target& target, const std::vector<Capability>& gpus,
                                            std::optional<int> release) {
  if (!target.package) return std::nullopt;
  const packages::PythonEnvironment& environment = *target.environment;
  const std::string& module = target.package->module;
  if (module == "torch") {
    const std::optional<packages::Torch> torch = find_torch(environment);
    const bool on_arm =
        std::ranges::count(target.files, binary::machine_aarch64, &binary::Binary::machine) > 0;
    return torch && !on_arm ? how_to_get_torch(environment, *torch, gpus, release) : std::nullopt;
  }
  if (module != "jax" && module != "cupy") return std::nullopt;
  for (const int major : {13, 12}) {
    const auto serves = [&](Capability gpu) { return gpu >= oldest_gpu_of(major); };
    if (!unmet_need(release, major) && std::ranges::all_of(gpus, serves))
      return how_to_switch_cuda(environment, *target.package, major);
  }
  return std::nullopt;
}

}  // namespace

void keep_files_in_use(binary::Target& target) {
  const std::optional<std::string> variant =
      target.package ? loader::chosen_variant(*target.environment, *target.package) : std::nullopt;
  if (variant) std::erase_if(target.files, [&](const binary::Binary& file) { return file.path != *variant; });
}

std::optional<int> loadable_release(const Machine& machine) {
  const std::optional<int> own = cuda_release_of(machine.driver);
  if (machine.origin != Origin::live || !own) return own;
  // A forward-compatibility package puts a newer libcuda in front of the driver's own, and that one decides.
  const std::string file =
      platform::real_path(platform::find_library(platform::system_libraries(), "libcuda").value_or(""))
          .value_or("");
  const std::string_view name = platform::base_name(file);
  if (!text::contains(file, "/compat/") || !name.starts_with("libcuda.so.")) return own;
  const std::optional<int> compatible = cuda_release_of({.version = std::string(name.substr(11))});
  return compatible ? std::max(compatible, own) : std::nullopt;
}

std::vector<const Device*> gpus_to_judge(const Machine& machine) {
  std::vector<const Device*> gpus;
  for (const Device& gpu : machine.devices) {
    if (gpu.vendor == Vendor::nvidia && gpu.visibility.visible) gpus.push_back(&gpu);
  }
  return gpus;
}

Judgement judge_on(const binary::Target& target, const Device& gpu, std::optional<int> release) {
  const std::optional<Capability> capability = capability_of(gpu);
  const GpuAndDriver where{capability.value_or(Capability()), release};
  const std::optional<int> compiler = run_time_compiler(target);
  Judgement judgement = compiler ? judge_compiler(*compiler, where) : judge_code(target.files, where);
  if (judgement.fit == Fit::unknown) return judgement;
  // triton compiles for AMD's GPUs too.
  if (judgement.fit == Fit::no_gpu_code || (compiler == 0 && !capability))
    return compiler ? Judgement{Fit::unknown, "it compiles its kernels as it runs"} : judgement;
  if (gpu.vendor != Vendor::nvidia)
    return {Fit::wont_run, "it holds CUDA code, which only NVIDIA's GPUs run"};
  if (!capability) return {Fit::unknown, "its compute capability is unknown; give it with --gpu"};
  if (judgement.fit == Fit::wont_run)
    judgement.remedy = how_to_get_build(target, {*capability}, release).value_or(judgement.remedy);
  return judgement;
}

std::optional<Problem> lacks_gpu_support(const binary::Target& target, const Machine& machine) {
  if (!target.package) return std::nullopt;
  const std::string& module = target.package->module;
  const std::string folder = target.environment->folder_of(module).value_or("");
  const bool is_torch = module == "torch";
  const auto has_library = [&](const char* name) {
    const std::string path = text::format("{}/lib/libtorch_{}.so", folder, name);
    return platform::exists(path) || !target.environment->listings_of(path).empty();
  };
  std::vector<Capability> gpus;
  for (const Device* gpu : gpus_to_judge(machine))
    gpus.push_back(capability_of(*gpu).value_or(oldest_gpu_of(13)));
  if (!gpus.empty() && (is_torch ? !has_library("cuda") : module == "jax" && !run_time_compiler(target))) {
    return Problem{target.package->label() + " has no CUDA support, so it will not use the GPUs",
                   how_to_get_build(target, gpus, loadable_release(machine))
                       .value_or("Install a build for this GPU and driver")};
  }
  if (is_torch && gpus.empty() &&
      std::ranges::count(visible_candidates(machine), Vendor::amd, &Device::vendor) > 0 &&
      !has_library("hip"))
    return Problem{target.package->label() + " has no ROCm support, so it will not use the GPUs",
                   "Install a ROCm build from PyTorch's own index"};
  return std::nullopt;
}

}  // namespace gpudibs
