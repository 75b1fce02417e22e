#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

// NVIDIA's CUDA libraries: their file names in each major version of CUDA, and the wheels that ship them.
namespace gpudibs {

struct CudaLibrary {
  std::string_view stem;
  std::string_view wheel;  ///< its wheel's name on PyPI, without `nvidia-` and `-cu12`
  /// What follows `.so.` in its soname in CUDA 11, 12 and 13. Empty where that toolkit lacks the library.
  std::array<std::string_view, 3> versions{};
};

/// The CUDA library that a file belongs to, as `libcudnn_ops.so.9` belongs to cuDNN. Null for other files.
const CudaLibrary* find_cuda_library(std::string_view file_name);

/// The oldest major version of CUDA that ships a library with this soname.
std::optional<int> cuda_major_of(std::string_view soname);

/// A library's soname in one major version of CUDA, if known: `libcufft.so.11` for `libcufft` in CUDA 12.
std::optional<std::string> soname_in(int cuda_major, std::string_view stem);

/// The name on PyPI of the wheel that ships a library, such as `nvidia-cublas-cu12`.
std::string wheel_of(const CudaLibrary& library, int cuda_major);

/// The folder, relative to `site-packages`, into which NVIDIA's wheel installs a library.
std::string wheel_folder_of(const CudaLibrary& library, int cuda_major);

}  // namespace gpudibs
