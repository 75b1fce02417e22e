#pragma once

// The text of each Python file under src/, by the file's name. cmake/Embed.cmake defines them.
namespace gpudibs::python_source {

extern const char* const frozen_imports;
extern const char* const import_trial;
extern const char* const cupy_operation;
extern const char* const jax_operation;
extern const char* const onnxruntime_operation;
extern const char* const tensorflow_operation;
extern const char* const torch_operation;

}  // namespace gpudibs::python_source
