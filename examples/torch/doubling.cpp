// Importing `doubling` registers torch.ops.doubling.twice.

#include <ATen/core/Tensor.h>
#include <Python.h>
#include <torch/library.h>

#ifdef WITH_CUDA
void double_on_gpu(float* values, long count, int device);
#endif

namespace {

at::Tensor twice(const at::Tensor& input) {
  at::Tensor output = input.clone(at::MemoryFormat::Contiguous);
  auto* values = output.data_ptr<float>();
#ifdef WITH_CUDA
  if (output.is_cuda()) {
    double_on_gpu(values, output.numel(), output.get_device());
    return output;
  }
#endif
  TORCH_CHECK(output.is_cpu(), "doubling was built without CUDA; `gpudibs features doubling` says why");
  for (long i = 0; i < output.numel(); ++i) values[i] *= 2;
  return output;
}

PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "doubling", nullptr, -1, nullptr, nullptr, nullptr, nullptr, nullptr};

}  // namespace

TORCH_LIBRARY(doubling, library) {  // NOLINT: the macro's own code
  library.def("twice", &twice);
}

PyMODINIT_FUNC PyInit_doubling() {  // NOLINT(misc-use-internal-linkage): Python looks it up
  return PyModule_Create(&definition);
}
