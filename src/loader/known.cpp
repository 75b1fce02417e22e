#include "loader/known.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "cuda/libraries.hpp"
#include "packages/torch.hpp"
#include "platform/environment.hpp"
#include "platform/file.hpp"
#include "platform/path.hpp"

namespace gpudibs::loader {
namespace {

constexpr auto known_packages = std::to_array<KnownPackage>({
    {.module = "torch",
     .files = "libtorch_global_deps.so _C.cpython libtorch_cuda.so libtorch_cuda_linalg.so"},
    {.module = "jax", .files = "xla_cuda_plugin.so", .preloads_wheels = true, .compiles_kernels = true},
    {.module = "cupy", .files = "runtime.cpython nvrtc.cpython cublas.cpython", .compiles_kernels = true},
    {.module = "triton", .files = "libtriton.so", .compiles_kernels = true},
    {.module = "onnxruntime", .files = "libonnxruntime_providers_shared.so libonnxruntime_providers_cuda.so"},
    {.module = "tensorflow",
     .files = "libtensorflow_framework.so _pywrap_tensorflow_internal.so",
     .works_without_cuda = true},
    {.module = "ctranslate2", .files = "_ext.cpython", .works_without_cuda = true},
});

// The start of a file's name, and what that file opens. The versions are added by `opened_later`.
constexpr auto later_loads = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"libcudnn.so.9",
     "libcudnn_graph libcudnn_ops libcudnn_cnn libcudnn_adv libcudnn_heuristic libcudnn_engines_precompiled "
     "libcudnn_engines_runtime_compiled"},
    {"libcudnn.so.8",
     "libcudnn_ops_infer libcudnn_ops_train libcudnn_cnn_infer libcudnn_cnn_train libcudnn_adv_infer "
     "libcudnn_adv_train"},
    {"libnvrtc.so", "libnvrtc-builtins"},
    {"nvrtc.cpython", "libnvrtc"},
    {"xla_cuda_plugin.so", "libcudart libcublas libcupti libcufft libcusolver libcusparse libcudnn"},
    {"libtensorflow_framework.so",
     "libcudart libcublas libcublasLt libcufft libcusolver libcusparse libcudnn"},
    {"libctranslate2", "libcublas"},
});

/// `libcudnn.so.9.1.0` for a wheel's renamed copy, `libcudnn-74a4c495.so.9.1.0`.
std::string without_hash(std::string_view name) {
  const std::size_t end = std::min(name.find('.'), name.size());
  const bool hashed =
      end > 9 && name[end - 9] == '-' && text::to_integer<unsigned>(name.substr(end - 8, 8), 16);
  return text::format("{}{}", name.substr(0, hashed ? end - 9 : end), name.substr(end));
}

std::optional<std::string> builtins_of(const std::string& nvrtc,
                                       const packages::PythonEnvironment& environment) {
  const std::string real = platform::real_path(nvrtc).value_or(nvrtc);
  std::vector<int> release = version_numbers(real.substr(std::min(real.rfind(".so.") + 4, real.size())));
  const packages::Distribution* owner = environment.owner_of(nvrtc);
  if (release.size() < 3)
    release = owner != nullptr && text::contains(owner->name, "nvrtc") ? version_numbers(owner->version)
                                                                       : std::vector<int>();
  if (release.size() < 2) return std::nullopt;
  return text::format("libnvrtc-builtins.so.{}.{}", release[0], release[1]);
}

/// The major version of cuDNN that a package asks for.
std::optional<std::string> cudnn_for(const packages::Package& package, int cuda_major) {
  const auto pin = find_pin(package.distributions, text::format("nvidia-cudnn-cu{}", cuda_major));
  if (!pin || pin->requirement->specifier.empty()) return std::nullopt;
  const std::string& wanted = pin->requirement->specifier;
  return text::contains(wanted, "=8.") || text::contains(wanted, "<9") ? "libcudnn.so.8" : "libcudnn.so.9";
}

}  // namespace

KnownPackage known_package(std::string_view module) {
  const auto* const found = std::ranges::find(known_packages, module, &KnownPackage::module);
  return found == known_packages.end() ? KnownPackage() : *found;
}

bool uses_pathfinder(const packages::Package& package) {
  return find_pin(package.distributions, "cuda-pathfinder").has_value();
}

bool preloads_wheels(const packages::Package& package) {
  return known_package(package.module).preloads_wheels || uses_pathfinder(package);
}

std::vector<std::string> opened_later(const std::string& path, const packages::PythonEnvironment& environment,
                                      const packages::Package& package) {
  const std::string file = without_hash(platform::base_name(path));
  const auto* const row =
      std::ranges::find_if(later_loads, [&](const auto& one) { return file.starts_with(one.first); });
  if (row == later_loads.end()) return {};
  const int cuda_major = cuda_major_of(environment, package).value_or(0);
  const auto versioned = [&](std::string_view stem) -> std::optional<std::string> {
    if (stem.starts_with("libcudnn_")) return text::format("{}.so.{}", stem, row->first.back());
    // A wheel that renames NVRTC links its own copy of these.
    if (stem == "libnvrtc-builtins")
      return file == platform::base_name(path) ? builtins_of(path, environment) : std::nullopt;
    return stem == "libcudnn" ? cudnn_for(package, cuda_major) : soname_in(cuda_major, stem);
  };
  std::vector<std::string> names;
  for (const std::string_view stem : text::words(row->second)) {
    if (std::optional<std::string> name = versioned(stem)) names.push_back(std::move(*name));
  }
  return names;
}

bool is_vendored(std::string_view path) {
  const std::string_view name = platform::base_name(path);
  return text::contains(path, ".libs/") || without_hash(name) != name || find_cuda_library(name) != nullptr;
}

std::string variant_key(std::string path) {
  std::erase_if(path, [](char c) { return text::is_digit(c) || c == '.'; });
  return path;
}

std::optional<std::string> chosen_variant(const packages::PythonEnvironment& environment,
                                          const packages::Package& package) {
  if (package.module != "bitsandbytes") return std::nullopt;
  const std::string folder = environment.folder_of(package.module).value_or("");
  const std::string start = folder + "/libbitsandbytes_cuda";
  if (const std::optional<std::string> forced = platform::get_nonempty_env("BNB_CUDA_VERSION"))
    return start + *forced + ".so";
  const std::vector<int> cuda =
      version_numbers(find_torch(environment).value_or(packages::Torch()).cuda.value_or(""));
  if (cuda.size() < 2) return std::nullopt;

  const auto variant = [&](int minor) { return text::format("{}{}{}.so", start, cuda[0], minor); };
  // Newer releases fall back on the nearest lower version of that major, and then on the nearest higher.
  if (text::contains(platform::read_file(folder + "/cextension.py").value_or(""), "_find_cuda_libs")) {
    for (int step = 0; step < 10; ++step) {
      std::string path = variant(step <= cuda[1] ? cuda[1] - step : step);
      if (platform::exists(path)) return path;
    }
  }
  return variant(cuda[1]);
}

}  // namespace gpudibs::loader
