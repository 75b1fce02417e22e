#include "fit/compatibility.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "base/version.hpp"
#include "cuda/architecture.hpp"
#include "cuda/libraries.hpp"
#include "cuda/release.hpp"
#include "loader/first_use.hpp"
#include "loader/roots.hpp"
#include "platform/path.hpp"

namespace gpudibs {
namespace {

using binary::Binary;
using binary::Image;

constexpr int first_with_zstd = 124;

/// How the driver would load a piece of GPU code, from the best case to the worst.
enum class Loading : std::uint8_t { native, jit, linker, old_driver, no_image };

struct ImageFit {
  Loading loading = Loading::no_image;
  int needed_release = 0;
  std::string_view cause{};  // what needs the newer driver, as in "its toolkit needs CUDA 13.0"
};

bool is_jetson(Capability capability) {
  constexpr std::array<Capability, 4> parts{{{5, 3}, {6, 2}, {7, 2}, {8, 7}}};
  return std::ranges::count(parts, capability) > 0;
}

bool suits(const Image& image, const GpuAndDriver& target) {
  const Capability built = current_name(image.architecture.capability);
  const Capability gpu = current_name(target.gpu);
  if (built == gpu) return true;
  if (built > gpu || image.architecture.scope == Architecture::Scope::exact) return false;
  if (image.kind != ImageKind::cubin)
    return image.architecture.scope == Architecture::Scope::plain || built.major == gpu.major;
  // A Jetson's cubin suits no other GPU. A discrete GPU's cubin suits a Jetson only from CUDA 13.2.
  return built.major == gpu.major && !is_jetson(built) && (!is_jetson(gpu) || target.cuda_release >= 132);
}

ImageFit load_image(const Image& image, int toolkit, const GpuAndDriver& target) {
  if (!suits(image, target)) return {};
  const auto too_old_for = [&](int release) { return target.cuda_release && *target.cuda_release < release; };
  if (too_old_for(toolkit * 10)) return {Loading::old_driver, toolkit * 10, "its toolkit"};
  if (image.kind == ImageKind::ptx && too_old_for(release_of_ptx(image.ptx_version))) {
    return {Loading::old_driver, release_of_ptx(image.ptx_version),
            "it has no cubin for this GPU, and its PTX"};
  }
  if (image.zstd && too_old_for(first_with_zstd))
    return {Loading::old_driver, first_with_zstd, "its zstd compression"};
  if (image.kind == ImageKind::lto) return {Loading::linker};
  return {image.kind == ImageKind::cubin ? Loading::native : Loading::jit};
}

/// The major version of the CUDA run time that a file links, which the driver must support. If no library's
/// name shows it, it is the version of the toolkit that built most of the file's kernels.
int runtime_of(const Binary& file) {
  int by_names = cuda_major_of(file.soname).value_or(0);
  for (const std::string& library : file.needed) {
    if (library.starts_with("libcudart.so.")) return major_version(library.substr(13)).value_or(0);
    by_names = std::max(by_names, cuda_major_of(library).value_or(0));
  }
  std::map<int, std::size_t> votes;
  for (const auto& [unit, count] : file.units) votes[unit.toolkit] += unit.toolkit == 0 ? 0 : count;
  const auto most = std::ranges::max_element(votes, {}, [](const auto& one) { return one.second; });
  return std::max(by_names, most == votes.end() ? 0 : most->first);
}

struct Tally {
  std::array<std::size_t, 5> counts{};
  ImageFit driver_fault{};
  std::vector<std::string> dead_files{};

  [[nodiscard]] std::size_t of(Loading loading) const { return counts.at(static_cast<std::size_t>(loading)); }
  [[nodiscard]] std::size_t running() const {
    return of(Loading::native) + of(Loading::jit) + of(Loading::linker);
  }
  [[nodiscard]] std::size_t all() const {
    return running() + of(Loading::old_driver) + of(Loading::no_image);
  }

  void add(const Tally& other) {
    for (std::size_t at = 0; at < counts.size(); ++at) counts.at(at) += other.counts.at(at);
    if (other.driver_fault.needed_release > driver_fault.needed_release) driver_fault = other.driver_fault;
    dead_files.insert(dead_files.end(), other.dead_files.begin(), other.dead_files.end());
  }
};

Tally tally_of(const Binary& file, const GpuAndDriver& target) {
  Tally tally;
  const int runtime = runtime_of(file);
  // Fat binaries that still await device linking count only if the file has no others.
  const bool linked = std::ranges::any_of(
      file.units, [](const auto& one) { return !one.first.empty && one.first.placing != Placing::prelink; });
  for (const auto& [unit, count] : file.units) {
    if (unit.empty || (linked && unit.placing == Placing::prelink)) continue;
    ImageFit best;
    for (const Image& image : unit.images) {
      const ImageFit fit = load_image(image, std::max(runtime, unit.toolkit), target);
      if (fit.loading < best.loading) best = fit;
    }
    tally.counts.at(static_cast<std::size_t>(best.loading)) += count;
    if (best.needed_release > tally.driver_fault.needed_release) tally.driver_fault = best;
  }
  if (tally.all() > 0 && tally.running() == 0) tally.dead_files.emplace_back(platform::base_name(file.name));
  // NVIDIA's libraries have separate fat binaries for each architecture, so if any suit this GPU, the rest
  // are not counted as failures.
  if (find_cuda_library(platform::base_name(file.name)) == nullptr) return tally;
  if (tally.of(Loading::native) > 0) return {{tally.of(Loading::native)}};
  return tally.of(Loading::jit) > 0 ? Tally{{0, tally.of(Loading::jit)}} : tally;
}

/// Counts how the fat binaries of a project's own files would load, leaving out vendored libraries. If one
/// library holds most of them and needs a newer driver, only that library is counted.
Tally tally_of_main_code(const std::vector<Binary>& files, const GpuAndDriver& target) {
  Tally own;
  std::map<std::string, Tally> by_library;
  for (const Binary& file : files) {
    if (loader::is_vendored(file.name)) continue;
    const Tally tally = tally_of(file, target);
    own.add(tally);
    by_library[loader::variant_key(file.name)].add(tally);
  }
  for (const auto& [key, tally] : by_library) {
    if (tally.running() == 0 && 2 * tally.of(Loading::old_driver) > own.all()) return tally;
  }
  return own;
}

std::string why_driver(const ImageFit& fault, const GpuAndDriver& target) {
  const int release = target.cuda_release.value_or(0);
  return text::format("{} needs {}, and the driver supports CUDA {}.{}", fault.cause,
                      describe_release(fault.needed_release), release / 10, release % 10);
}

Judgement wont_run(std::vector<Binary> files, const Tally& tally, const GpuAndDriver& target) {
  if (tally.of(Loading::old_driver) > 0)
    return {Fit::wont_run, why_driver(tally.driver_fault, target),
            "Update the driver, or build with an older toolkit"};
  std::erase_if(files, [&](const Binary& file) {
    return std::ranges::count(tally.dead_files, platform::base_name(file.name)) == 0;
  });
  return {
      Fit::wont_run,
      text::format("it has {}, and none suits {}", describe_code(images_of(files)), to_string(target.gpu)),
      text::format("Install a build for {0}, or build it with TORCH_CUDA_ARCH_LIST={0} or CUDAARCHS={1}{2}",
                   to_string(target.gpu), target.gpu.major, target.gpu.minor)};
}

std::string describe_part(const Tally& tally, const GpuAndDriver& target) {
  std::string detail = text::format("{} of its {} fat binaries suit it", tally.running(), tally.all());
  if (tally.of(Loading::jit) > 0)
    detail += text::format(", {} after JIT compilation", tally.of(Loading::jit));
  if (tally.of(Loading::linker) > 0)
    detail += text::format(", {} only through a linker", tally.of(Loading::linker));
  if (tally.of(Loading::old_driver) > 0) detail += "; for some, " + why_driver(tally.driver_fault, target);
  if (tally.dead_files.empty()) return detail;
  return detail + "; nothing in " + tally.dead_files.front() +
         (tally.dead_files.size() > 1 ? text::format(" or {} more files", tally.dead_files.size() - 1) : "") +
         " does";
}

Judgement judge_units(const std::vector<Binary>& files, const GpuAndDriver& target) {
  Tally tally;
  for (const Binary& file : files) tally.add(tally_of(file, target));
  if (tally.all() == 0) return {Fit::no_gpu_code, "it has no CUDA kernels of its own"};
  if (const Tally main = tally_of_main_code(files, target); main.all() > 0 && main.running() == 0)
    return wont_run(files, main, target);
  if (tally.running() == 0) return wont_run(files, tally, target);
  if (tally.of(Loading::native) == tally.all()) return {Fit::native, "all its code has a cubin for this GPU"};
  if (tally.of(Loading::native) + tally.of(Loading::jit) == tally.all()) {
    return {Fit::jit,
            text::format(
                "the driver must compile the PTX of {} of its {} fat binaries, which slows the first start",
                tally.of(Loading::jit), tally.all())};
  }
  return {Fit::partial, describe_part(tally, target)};
}

}  // namespace

std::vector<Images> images_of(std::span<const Binary> files) {
  std::map<std::tuple<ImageKind, Architecture, Placing, bool>, std::size_t> counts;
  for (const Binary& file : files) {
    for (const auto& [unit, count] : file.units) {
      for (const Image& image : unit.images)
        counts[{image.kind, image.architecture, unit.placing, unit.empty}] += count;
    }
  }
  return transformed(counts, [](const auto& entry) {
    const auto& [kind, architecture, placing, stub] = entry.first;
    return Images{kind, architecture, placing, stub, entry.second};
  });
}

std::string describe_code(const std::vector<Images>& images) {
  std::map<ImageKind, std::set<Architecture>> found;
  for (const Images& some : images) {
    if (!some.stub) found[some.kind].insert(some.architecture);
  }
  constexpr std::array<std::string_view, 3> nouns{"cubins", "PTX", "LTO IR"};
  std::vector<std::string> parts;
  for (const auto& [kind, architectures] : found) {
    std::string part = std::string(nouns.at(static_cast<std::size_t>(kind))) + " for";
    for (const Architecture& architecture : architectures) part += ' ' + to_string(architecture);
    parts.push_back(std::move(part));
  }
  return text::join(parts, " and ");
}

Judgement judge_code(const std::vector<Binary>& files, const GpuAndDriver& target) {
  Judgement judgement = judge_units(files, target);
  // A fat binary that could not be decompressed may hold kernels or be an empty stub, so the verdict stands
  // only if it is the same either way.
  std::vector<Binary> certain = files;
  std::string doubt;
  for (Binary& file : certain) {
    std::erase_if(file.units, [&](const auto& one) {
      if (doubt.empty()) doubt = one.first.doubt;
      return !one.first.doubt.empty();
    });
  }
  if (doubt.empty() || judge_units(certain, target).fit == judgement.fit) return judgement;
  return {Fit::unknown, "some of its cubins may be empty stubs, and " + doubt, "Install that library"};
}

}  // namespace gpudibs
