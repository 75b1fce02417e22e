#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "cuda/libraries.hpp"
#include "cuda/release.hpp"
#include "packages/known/known.hpp"
#include "platform/path.hpp"

namespace gpudibs::packages {
namespace {

struct TorchBuild {
  int cuda;                     // the CUDA release of the build: 126 for cu126
  int first_minor, last_minor;  // this build exists for torch 2.first_minor to 2.last_minor
  Capability oldest_gpu;
  int newest_generation;
  std::string_view newest_on_pypi;
};

// torch's builds for Linux on x86-64, newest first, from PyTorch's release matrix.
constexpr auto torch_builds = std::to_array<TorchBuild>({
    {130, 9, 11, {7, 5}, 12, "2.11.0"},
    {128, 7, 11, {7, 5}, 12, "2.10.0"},
    {126, 6, 11, {5, 0}, 9, "2.7.1"},
    {124, 4, 6, {5, 0}, 9, "2.6.0"},
    {121, 2, 5, {5, 0}, 9, "2.4.1"},
    {118, 2, 7, {3, 7}, 9, ""},
});

std::optional<std::string> how_to_get_torch(const PythonEnvironment& environment, const Package& /*package*/,
                                            const WantedBuild& wanted) {
  const std::optional<Host> torch = find_host(environment);
  if (!torch || wanted.for_arm) return std::nullopt;
  const auto suits = [&](const TorchBuild& build) {
    const auto serves = [&](Capability gpu) {
      return gpu >= build.oldest_gpu && gpu.major <= build.newest_generation;
    };
    return !unmet_need(wanted.cuda_release, build.cuda / 10) && std::ranges::all_of(wanted.gpus, serves);
  };
  const std::vector<int> release = version_numbers(torch->version);
  const int minor = release.size() > 1 && release[0] == 2 ? release[1] : 0;
  const auto has_this_torch = [&](const TorchBuild& build) {
    return minor >= build.first_minor && minor <= build.last_minor;
  };
  const auto* build = std::ranges::find_if(
      torch_builds, [&](const TorchBuild& one) { return suits(one) && has_this_torch(one); });
  if (build == torch_builds.end()) build = std::ranges::find_if(torch_builds, suits);
  if (build == torch_builds.end()) return std::nullopt;

  const std::string version =
      has_this_torch(*build) ? torch->version : text::format("2.{}", build->last_minor);
  std::string advice =
      text::format("Install the cu{} build of torch {} from {}", build->cuda, version, Host::index);
  const Distribution* installed = environment.find("torch");
  if (installed != nullptr && installed->installer == "conda")
    return advice + text::format(", or run `conda install -c conda-forge pytorch-gpu cuda-version={}`",
                                 build->cuda / 10);
  if (build->newest_on_pypi.empty()) return advice;
  const std::string on_pypi = text::format("torch=={}", build->newest_on_pypi);
  return text::format("{}, or run `{}` for PyPI's cu{} build", advice,
                      environment.pip("install --force-reinstall", {on_pypi}), build->cuda);
}

/// Whether the installed torch came with the file `library`, even if that has since been deleted.
bool torch_came_with(const PythonEnvironment& environment, const std::string& library) {
  const std::string path = environment.folder_of("torch").value_or("") + "/lib/" + library;
  return platform::exists(path) || !environment.listings_of(path).empty();
}

bool torch_has_cuda(const PythonEnvironment& environment, const Package& /*package*/) {
  return torch_came_with(environment, "libtorch_cuda.so");
}

std::optional<Problem> torch_lacks_rocm(const PythonEnvironment& environment, const Package& package) {
  if (torch_came_with(environment, "libtorch_hip.so")) return std::nullopt;
  return Problem{package.label() + " has no ROCm support, so it will not use the GPUs",
                 text::format("Install a ROCm build from {}", Host::index)};
}

std::optional<Problem> numpy_is_too_new(const PythonEnvironment& environment, const Package& /*package*/) {
  const Distribution* torch = environment.find("torch");
  const Distribution* numpy = environment.find("numpy");
  if (torch == nullptr || numpy == nullptr || satisfies(torch->version, ">=2.3") ||
      satisfies(numpy->version, "<2"))
    return std::nullopt;
  return Problem{text::format("{} was built for NumPy 1, and can't exchange arrays with {}", torch->label(),
                              numpy->label()),
                 environment.run_pip("install", {"numpy<2"})};
}

/// Imitates torch's preloading: for each pattern such as `"libcublas.so.*[0-9]"` in `source`, a piece of
/// torch's __init__.py, opens the matching library from NVIDIA's wheels. Stops at the first failure.
void preload_patterns(std::string_view source, const Host& torch, const PythonEnvironment& environment,
                      const Importer& process) {
  const auto find_in_wheels = [&](std::string_view start) -> std::optional<std::string> {
    const CudaLibrary* library = find_cuda_library(start);
    std::string part(library == nullptr ? "" : library->wheel);
    std::ranges::replace(part, '-', '_');
    for (const std::string& site : environment.python().folders) {
      for (const std::string& folder : {"nvidia/" + part, "nvidia/cu" + torch.cuda.substr(0, 2), part}) {
        const auto found = platform::entries_of(text::format("{}/{}/lib", site, folder), start);
        if (!found.empty()) return found.front();
      }
    }
    return std::nullopt;
  };
  for (const std::string_view word : text::words(source, "\"'")) {
    if (!word.starts_with("lib") || !word.ends_with(".so.*[0-9]")) continue;
    const std::optional<std::string> path = find_in_wheels(word.substr(0, word.rfind('*')));
    if (!path || !process.open(*path, false)) return;
  }
}

/// The part of torch's __init__.py that preloads more libraries even when libtorch_global_deps.so has loaded.
std::string_view preloading_on_success(std::string_view source, const Importer& process) {
  if (text::contains(source, " _preload_cuda_deps()\n")) return source;
  source.remove_prefix(std::min(source.find("/proc/self/maps"), source.size()));
  const std::string_view block = source.substr(0, source.find("except "));
  const bool wants_wheel = text::contains(block, "nvidia/cuda_runtime");
  return process.has_loaded(wants_wheel ? "nvidia/cuda_runtime/lib/libcudart" : "libcudart") ? block : "";
}

/// The torch release in an extension's local version: `2.4` for `+pt24cu121` or `+cu12torch2.4`.
std::optional<std::string> torch_named_in(std::string_view version) {
  version.remove_prefix(std::min(version.find('+'), version.size()));
  for (const std::string_view mark : {"torch", "pt"}) {
    const std::string_view rest = text::line_after(version, mark);
    std::string number(rest.substr(0, rest.find_first_not_of("0123456789.")));
    if (number.ends_with('.')) number.pop_back();
    if (number.size() >= 2) return text::contains(number, ".") ? number : number.insert(1, ".");
  }
  return std::nullopt;
}

/// Advice on what to install so that an extension and torch match. If the extension was built for a torch
/// release other than the installed one, `other_torch` is the pip requirement for that release.
std::string how_to_match(const PythonEnvironment& environment, const Distribution& extension,
                         const Host& torch, const std::optional<std::string>& other_torch) {
  const auto release_for = known_package(extension.name).release_for;
  const std::optional<std::string> release = release_for == nullptr ? std::nullopt : release_for(torch);
  const std::string this_torch = "torch==" + torch.version;
  if (other_torch)
    return environment.run_pip("install",
                               release ? std::vector{*release, this_torch} : std::vector{*other_torch});
  if (release || torch.cuda.empty())
    return environment.run_pip("install --force-reinstall", {this_torch, extension.name}) +
           ", so that both come from one index";
  const std::string build = environment.pip(
      "install --force-reinstall --no-deps --no-cache-dir --no-build-isolation --no-binary :all:",
      {extension.pinned()});
  return text::format("Install a release of {} that is made for this torch, or build it here with `{}`",
                      extension.name, build);
}

}  // namespace

const KnownPackage known_torch{
    .module = Host::name,
    .required_files = "libtorch_global_deps.so _C.cpython libtorch_cuda.so libtorch_cuda_linalg.so",
    .always_examined = true,
    .has_cuda = torch_has_cuda,
    .doubt = numpy_is_too_new,
    .lacks_rocm = torch_lacks_rocm,
    .how_to_get_build = how_to_get_torch};

std::optional<Host> find_host(const PythonEnvironment& environment) {
  const std::optional<std::string> folder = environment.folder_of("torch");
  if (!folder) return std::nullopt;
  const Distribution* distribution = environment.find("torch");
  const std::string source = '\n' + environment.read("torch", "version.py");
  const std::string version =
      distribution != nullptr ? distribution->version : quoted_after(source, "\n__version__").value_or("");
  return Host{*folder, version.substr(0, version.find('+')), quoted_after(source, "\ncuda").value_or("")};
}

bool is_host_library(std::string_view name) {
  return name.starts_with("libc10") || name.starts_with("libtorch.") || name.starts_with("libtorch_");
}

bool is_stable_host_symbol(std::string_view name) {
  return name.starts_with("aoti_torch_");
}

bool import_host(const Host& host, const PythonEnvironment& environment, const Importer& process) {
  // What torch preloads changes with each release, so it is read from the installed source.
  const std::string source = environment.read("torch", "__init__.py");
  const std::string first = host.folder + "/lib/libtorch_global_deps.so";
  if (platform::exists(first)) {
    const bool loaded = process.open(first, true);
    preload_patterns(loaded ? preloading_on_success(source, process) : source, host, environment, process);
    if (!loaded && !process.open(first, true)) return false;
  }
  const std::vector<std::string> modules = platform::entries_of(host.folder, "_C.");
  const auto module = std::ranges::find_if(modules, is_shared_library);
  return module == modules.end() || process.open(*module, false);
}

Problem built_for_another_host(const PythonEnvironment& environment, const Distribution* extension,
                               std::optional<std::string> built_for) {
  const std::optional<Pin> pin = extension == nullptr ? std::nullopt : find_pin({extension}, "torch");
  if (!built_for && extension != nullptr) built_for = torch_named_in(extension->version);
  Requirement wanted{"torch"};
  std::string evidence;
  if (built_for) {
    wanted.specifier = text::format("=={}{}", *built_for, version_numbers(*built_for).size() < 3 ? ".*" : "");
    evidence = "it was built for torch " + *built_for;
  } else if (pin && pin->requirement->is_exact()) {
    wanted = *pin->requirement;
    evidence = text::format("{} requires {}", pin->by->label(), wanted.text());
  }
  const std::optional<Host> torch = find_host(environment);
  if (!torch) return {"torch is not installed", environment.run_pip("install", {wanted.text()})};

  const bool same_release = satisfies(torch->version, wanted.specifier);
  const std::string installed = text::format(
      "torch {} {}", torch->version, torch->cuda.empty() ? "without CUDA" : "for CUDA " + torch->cuda);
  evidence = same_release ? "it was built for another torch than the installed " + installed
                          : text::format("{}, and {} is installed", evidence, installed);
  if (extension == nullptr) return {evidence, "Build it again with this torch"};
  return {evidence, how_to_match(environment, *extension, *torch,
                                 same_release ? std::nullopt : std::optional(wanted.text()))};
}

}  // namespace gpudibs::packages
