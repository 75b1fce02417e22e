#include "cuda/libraries.hpp"

#include <algorithm>

#include "base/format.hpp"

namespace gpudibs {
namespace {

constexpr int first_major = 11;

constexpr auto cuda_libraries = std::to_array<CudaLibrary>({
    {"libcudart", "cuda-runtime", {"11.0", "12", "13"}},
    {"libcublas", "cublas", {"11", "12", "13"}},
    {"libcublasLt", "cublas", {"11", "12", "13"}},
    {"libcufft", "cufft", {"10", "11", "12"}},
    {"libcufile", "cufile", {"0", "0", "0"}},
    {"libcupti", "cuda-cupti", {"11.8", "12", "13"}},
    {"libcurand", "curand", {"10", "10", "10"}},
    {"libcusolver", "cusolver", {"11", "11", "12"}},
    {"libcusparse", "cusparse", {"11", "12", "12"}},
    {"libnppc", "npp", {"11", "12", "13"}},
    {"libnppicc", "npp", {"11", "12", "13"}},
    {"libnvJitLink", "nvjitlink", {"", "12", "13"}},
    {"libnvjpeg", "nvjpeg", {"11", "12", "13"}},
    {"libnvrtc", "cuda-nvrtc", {"11.2", "12", "13"}},
    {"libnvToolsExt", "nvtx", {"1", "1", ""}},
    {"libcudnn", "cudnn"},
    {"libcusparseLt", "cusparselt"},
    {"libnccl", "nccl"},
    {"libnvshmem", "nvshmem"},
});

/// From CUDA 13 on, the wheels of the toolkit's libraries have no `-cu13` suffix, and share one folder.
bool is_in_joint_toolkit(const CudaLibrary& library, int cuda_major) {
  return cuda_major >= 13 && !library.versions.at(1).empty();
}

}  // namespace

const CudaLibrary* find_cuda_library(std::string_view file_name) {
  const auto* const found = std::ranges::find(
      cuda_libraries, file_name.substr(0, file_name.find_first_of(".-_")), &CudaLibrary::stem);
  return found == cuda_libraries.end() ? nullptr : found;
}

std::optional<std::string> soname_in(int cuda_major, std::string_view stem) {
  const CudaLibrary* library = find_cuda_library(stem);
  const auto at = static_cast<std::size_t>(cuda_major - first_major);
  if (library == nullptr || at >= library->versions.size() || library->versions.at(at).empty())
    return std::nullopt;
  return text::format("{}.so.{}", library->stem, library->versions.at(at));
}

std::optional<int> cuda_major_of(std::string_view soname) {
  for (int major = first_major; major < first_major + 3; ++major) {
    if (soname_in(major, soname) == soname) return major;
  }
  return std::nullopt;
}

std::string wheel_of(const CudaLibrary& library, int cuda_major) {
  if (is_in_joint_toolkit(library, cuda_major)) return text::format("nvidia-{}", library.wheel);
  return text::format("nvidia-{}-cu{}", library.wheel, cuda_major);
}

std::string wheel_folder_of(const CudaLibrary& library, int cuda_major) {
  if (is_in_joint_toolkit(library, cuda_major)) return text::format("nvidia/cu{}/lib", cuda_major);
  std::string folder = text::format("nvidia/{}/lib", library.wheel);
  std::ranges::replace(folder, '-', '_');
  return folder;
}

}  // namespace gpudibs
