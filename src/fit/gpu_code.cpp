#include "fit/gpu_code.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "cuda/libraries.hpp"
#include "cuda/release.hpp"
#include "fit/amd_code.hpp"
#include "loader/first_use.hpp"
#include "model/machine.hpp"
#include "packages/known/known.hpp"
#include "packages/remedy.hpp"
#include "platform/installed.hpp"
#include "platform/path.hpp"
#include "probe/probe.hpp"

namespace gpudibs {
namespace {

using packages::KnownPackage;

/// If a target compiles its kernels at run time, the major version of CUDA that it uses, or 0 if unknown.
std::optional<int> run_time_compiler(const binary::Target& target) {
  if (target.package && packages::known_package(target.package->module).compiles_kernels) {
    if (is_without_cuda(target)) return std::nullopt;
    return cuda_major_of(*target.environment, *target.package).value_or(0);
  }
  for (const binary::Binary& file : target.files) {
    for (const KnownPackage* known : packages::known_packages()) {
      if (!known->compiler_file.empty() && file.name.ends_with(text::format("/{}", known->compiler_file)))
        return packages::cuda_major_in(file.name).value_or(0);
    }
  }
  // A target that ships compiled kernels is judged by those, even if it also links NVRTC.
  if (!describe_code(images_of(target.files)).empty()) return std::nullopt;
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
  if (target.gpu < oldest_gpu_for(cuda_major))
    return {Fit::wont_run,
            text::format("it compiles its kernels with CUDA {}, which starts at {}", cuda_major,
                         to_string(oldest_gpu_for(cuda_major))),
            "Install a build for an older CUDA"};
  return {Fit::jit, "it compiles its kernels as it runs" +
                        (cuda_major == 0 ? "" : text::format(", with CUDA {}", cuda_major))};
}

/// The command that installs a build of the target for these GPUs, or else `advice`.
std::string remedy_for_build(const binary::Target& target, const std::vector<Capability>& gpus,
                             std::optional<int> release, const std::string& advice) {
  const std::optional<packages::Fix> fix = how_to_get_build(target, gpus, release);
  return fix ? remedy_for(*target.environment, {.fixes = {*fix}, .advice = advice}) : advice;
}

std::optional<Problem> lacks_xpu(const packages::PythonEnvironment& environment,
                                 const packages::Package& package) {
  const KnownPackage& known = packages::known_package(package.module);
  if (known.has_xpu == nullptr) {
    if (!known.is_framework()) return std::nullopt;
    return Problem{package.label() + " is not known to support Intel's GPUs"};
  }
  if (known.has_xpu(environment, package)) return std::nullopt;
  return Problem{package.label() + " has no XPU support, so it will not use the GPUs",
                 text::format("Install an XPU build from {}", packages::Host::index)};
}

}  // namespace

std::optional<packages::Fix> how_to_get_build(const binary::Target& target,
                                              const std::vector<Capability>& gpus,
                                              std::optional<int> release) {
  if (!target.package) return std::nullopt;
  const auto how = packages::known_package(target.package->module).how_to_get_build;
  const bool for_arm =
      std::ranges::count(target.files, binary::machine_aarch64, &binary::Binary::machine) > 0;
  return how == nullptr ? std::nullopt : how(*target.environment, *target.package, {gpus, release, for_arm});
}

bool is_without_cuda(const binary::Target& target) {
  if (!target.package) return false;
  const auto has_cuda = packages::known_package(target.package->module).has_cuda;
  return has_cuda != nullptr && !has_cuda(*target.environment, *target.package);
}

void keep_files_in_use(binary::Target& target) {
  const std::optional<std::string> variant =
      target.package ? ask(&KnownPackage::chosen_library, *target.environment, *target.package)
                     : std::nullopt;
  if (variant) std::erase_if(target.files, [&](const binary::Binary& file) { return file.path != *variant; });
}

binary::Target read_files_in_use(const std::string& name, const Options& options) {
  binary::Target target = binary::read_target(name, {}, options);
  keep_files_in_use(target);
  return target;
}

std::optional<int> loadable_release(const Machine& machine) {
  const std::optional<int> own = cuda_release_of(machine.driver);
  if (machine.origin != Origin::live || !own) return own;
  // A forward-compatibility package puts a newer libcuda in front of the driver's, and programs load that.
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

std::vector<const Device*> gpus_to_judge(const Machine& machine, const binary::Target& target) {
  std::vector<const Device*> nvidia = gpus_to_judge(machine);
  std::vector<const Device*> amd = visible_candidates(machine);
  std::erase_if(amd, [](const Device* gpu) { return gpu->vendor != Vendor::amd; });
  const auto is_integrated = [](const Device* gpu) { return gpu->hardware.integrated; };
  if (!std::ranges::all_of(amd, is_integrated)) std::erase_if(amd, is_integrated);
  if (nvidia.empty()) return amd;
  if (amd.empty() || !has_amd_code(target.files)) return nvidia;
  if (!describe_code(images_of(target.files)).empty()) amd.insert(amd.begin(), nvidia.begin(), nvidia.end());
  return amd;
}

Judgement judge_on(const binary::Target& target, const Device& gpu, std::optional<int> release) {
  if (gpu.vendor == Vendor::amd && has_amd_code(target.files)) {
    const std::optional<std::string> gfx = gfx_in_use(gpu);
    return gfx ? judge_amd_code(target.files, *gfx)
               : Judgement{Fit::unknown, "its gfx target is unknown; give it with --gpu"};
  }
  const std::optional<Capability> capability = capability_of(gpu);
  const GpuAndDriver where{capability.value_or(Capability()), release};
  const std::optional<int> compiler = run_time_compiler(target);
  Judgement judgement = compiler ? judge_compiler(*compiler, where) : judge_code(target.files, where);
  if (judgement.fit == Fit::unknown) return judgement;
  if (judgement.fit == Fit::no_gpu_code && has_amd_code(target.files))
    return {Fit::wont_run, "it holds HIP code, which only AMD's GPUs run"};
  // A run-time compiler that is tied to no CUDA version may serve other vendors' GPUs too.
  if (judgement.fit == Fit::no_gpu_code || (compiler == 0 && !capability))
    return compiler ? Judgement{Fit::unknown, "it compiles its kernels as it runs"} : judgement;
  if (gpu.vendor != Vendor::nvidia)
    return {Fit::wont_run, "it holds CUDA code, which only NVIDIA's GPUs run"};
  if (!capability) return {Fit::unknown, "its compute capability is unknown; give it with --gpu"};
  if (judgement.fit == Fit::wont_run)
    judgement.remedy = remedy_for_build(target, {*capability}, release, judgement.remedy);
  return judgement;
}

std::optional<Problem> lacks_gpu_support(const binary::Target& target, const Machine& machine) {
  std::vector<Capability> gpus;
  for (const Device* gpu : gpus_to_judge(machine))
    gpus.push_back(capability_of(*gpu).value_or(oldest_gpu_for(13)));
  if (!target.package) return std::nullopt;
  const auto sees = [&](Vendor vendor) {
    return std::ranges::count(visible_candidates(machine), vendor, &Device::vendor) > 0;
  };
  if (gpus.empty() && sees(Vendor::amd))
    return ask(&KnownPackage::lacks_rocm, *target.environment, *target.package);
  if (gpus.empty() && sees(Vendor::intel)) return lacks_xpu(*target.environment, *target.package);
  if (gpus.empty() || !is_without_cuda(target)) return std::nullopt;
  return Problem{
      target.package->label() + " has no CUDA support, so it will not use the GPUs",
      remedy_for_build(target, gpus, loadable_release(machine), "Install a build for this GPU and driver")};
}

}  // namespace gpudibs
