#include "loader/first_use.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/version.hpp"
#include "cuda/libraries.hpp"
#include "platform/path.hpp"

namespace gpudibs::loader {
namespace {

// The parts that cuDNN opens on first use, by the start of its main library's file name.
constexpr auto cudnn_parts = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"libcudnn.so.9",
     "libcudnn_graph libcudnn_ops libcudnn_cnn libcudnn_adv libcudnn_heuristic libcudnn_engines_precompiled "
     "libcudnn_engines_runtime_compiled"},
    {"libcudnn.so.8",
     "libcudnn_ops_infer libcudnn_ops_train libcudnn_cnn_infer libcudnn_cnn_train libcudnn_adv_infer "
     "libcudnn_adv_train"},
});

/// A library's name without the hash that auditwheel adds: `libcudnn.so.9` for `libcudnn-74a4c495.so.9`.
std::string without_hash(std::string_view name) {
  const std::size_t end = std::min(name.find('.'), name.size());
  const bool hashed =
      end > 9 && name[end - 9] == '-' && text::to_integer<unsigned>(name.substr(end - 8, 8), 16);
  return text::format("{}{}", name.substr(0, hashed ? end - 9 : end), name.substr(end));
}

/// The soname of the library of built-ins that a copy of NVRTC opens, if NVRTC's version can be told.
std::optional<std::string> builtins_of(const std::string& nvrtc,
                                       const packages::PythonEnvironment& environment) {
  const std::string real = platform::resolved_path(nvrtc);
  std::vector<int> release = version_numbers(real.substr(std::min(real.rfind(".so.") + 4, real.size())));
  const Distribution* owner = environment.owner_of(nvrtc);
  if (release.size() < 3)
    release = owner != nullptr && text::contains(owner->name, "nvrtc") ? version_numbers(owner->version)
                                                                       : std::vector<int>();
  if (release.size() < 2) return std::nullopt;
  return text::format("libnvrtc-builtins.so.{}.{}", release[0], release[1]);
}

/// The soname of the cuDNN that a package's requirements ask for.
std::optional<std::string> cudnn_for(const packages::Package& package, int cuda_major) {
  const auto pin = find_pin(package.distributions, text::format("nvidia-cudnn-cu{}", cuda_major));
  if (!pin || pin->requirement.specifier.empty()) return std::nullopt;
  const std::string& wanted = pin->requirement.specifier;
  return text::contains(wanted, "=8.") || text::contains(wanted, "<9") ? "libcudnn.so.8" : "libcudnn.so.9";
}

}  // namespace

std::vector<std::string> opened_on_first_use(const std::string& path, const Subject& subject) {
  const std::string file = without_hash(platform::base_name(path));
  std::vector<std::string> names;
  const auto add = [&](const std::optional<std::string>& name) {
    if (name) names.push_back(*name);
  };
  for (const auto& [cudnn, parts] : cudnn_parts) {
    if (!file.starts_with(cudnn)) continue;
    for (const std::string_view part : text::words(parts)) add(text::format("{}.so.{}", part, cudnn.back()));
  }
  // A copy of NVRTC that a wheel has renamed links its built-ins directly, so only an unrenamed one counts.
  if (platform::base_name(path).starts_with("libnvrtc.so")) add(builtins_of(path, subject.environment));
  for (const packages::KnownPackage* known : packages::known_packages()) {
    if (known->opener.empty() || !file.starts_with(known->opener)) continue;
    const int cuda_major = cuda_major_of(subject.environment, subject.package).value_or(0);
    for (const std::string_view stem : text::words(known->opened_later))
      add(stem == "libcudnn" ? cudnn_for(subject.package, cuda_major) : soname_in(cuda_major, stem));
  }
  return names;
}

bool is_vendored(std::string_view path) {
  const std::string_view name = platform::base_name(path);
  return text::contains(path, ".libs/") || without_hash(name) != name || find_cuda_library(name) != nullptr;
}

}  // namespace gpudibs::loader
