// squares.total(n) is the sum of the first n squares: on a GPU if it was built for one, and there is one.

#include <Python.h>

#ifdef WITH_CUDA
bool total_on_gpu(unsigned count, unsigned long long* sum);
#endif

namespace {

PyObject* total(PyObject* /*module*/, PyObject* argument) {
  const auto count = static_cast<unsigned>(PyLong_AsUnsignedLong(argument));
  if (PyErr_Occurred()) return nullptr;
  unsigned long long sum = 0;
#ifdef WITH_CUDA
  if (total_on_gpu(count, &sum)) return Py_BuildValue("Ks", sum, "gpu");
#endif
  for (unsigned long long i = 1; i <= count; ++i) sum += i * i;
  return Py_BuildValue("Ks", sum, "cpu");
}

PyMethodDef methods[] = {{"total", total, METH_O, nullptr}, {}};  // NOLINT(*-c-arrays): Python's interface
PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "squares", nullptr, -1, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit_squares() {  // NOLINT(misc-use-internal-linkage): Python looks it up
  return PyModule_Create(&definition);
}
