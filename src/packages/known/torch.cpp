#include <algorithm>

#include "base/format.hpp"
#include "base/python_source.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "cuda/libraries.hpp"
#include "packages/known/known.hpp"
#include "platform/path.hpp"

namespace gpudibs::packages {
namespace {

/// Whether the installed torch came with the file `library`, even if that has since been deleted.
bool torch_came_with(const PythonEnvironment& environment, const std::string& library) {
  const std::string path = environment.folder_of("torch").value_or("") + "/lib/" + library;
  return platform::exists(path) || !environment.listings_of(path).empty();
}

bool torch_has_cuda(const PythonEnvironment& environment, const Package& /*package*/) {
  return torch_came_with(environment, "libtorch_cuda.so");
}

bool torch_has_xpu(const PythonEnvironment& environment, const Package& /*package*/) {
  return torch_came_with(environment, "libtorch_xpu.so");
}

std::optional<Problem> torch_lacks_rocm(const PythonEnvironment& environment, const Package& package) {
  if (torch_came_with(environment, "libtorch_hip.so")) return std::nullopt;
  return Problem{package.label() + " has no ROCm support, so it will not use the GPUs",
                 text::format("Install a ROCm build from {}", Host::index)};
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

}  // namespace

const KnownPackage known_torch{
    .module = Host::name,
    .required_files = "libtorch_global_deps.so _C.cpython libtorch_cuda.so libtorch_cuda_linalg.so",
    .operation = &python_source::torch_operation,
    .always_examined = true,
    .has_cuda = torch_has_cuda,
    .has_xpu = torch_has_xpu,
    .lacks_rocm = torch_lacks_rocm,
    .how_to_get_build = how_to_get_torch};

std::optional<Host> find_host(const PythonEnvironment& environment) {
  const std::optional<std::string> folder = environment.folder_of("torch");
  if (!folder) return std::nullopt;
  const Distribution* distribution = environment.find("torch");
  const std::string source = '\n' + environment.read("torch", "version.py");
  const std::string version =
      distribution != nullptr ? distribution->version : quoted_after(source, "\n__version__").value_or("");
  return Host{*folder, public_version(version), quoted_after(source, "\ncuda").value_or("")};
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

}  // namespace gpudibs::packages
