#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

// NVIDIA's libraries, by their file names.
namespace gpudibs {

struct CudaLibrary {
  std::string_view stem;
  std::string_view wheel;  ///< without `nvidia-` and `-cu12`
  std::array<std::string_view, 3>
      versions{};  ///< what follows `.so.` in CUDA 11, 12 and 13; none if it is not in the toolkit
};

/// The library that a file is, or is a part of, as `libcudnn_ops.so.9` is of cuDNN. Null for any other file.
const CudaLibrary* find_cuda_library(std::string_view file_name);

/// The oldest major version of CUDA that has a library of this name.
std::optional<int> cuda_major_of(std::string_view soname);

/// `libcufft.so.11` for `libcufft` in CUDA 12. Nothing if that is not known.
std::optional<std::string> soname_in(int cuda_major, std::string_view stem);

/// The distribution on PyPI that has a library.
std::string wheel_of(const CudaLibrary& library, int cuda_major);

/// Where that puts it, within the folder of packages.
std::string wheel_folder_of(const CudaLibrary& library, int cuda_major);

}  // namespace gpudibs
