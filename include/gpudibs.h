#pragma once

// gpudibs for C, and for any language that can call C. Link with `pkg-config --libs gpudibs`.
//
// - A call that can fail returns a gpudibs_status. Its last argument may be null, or else gets the cause of a
// failure,
//   which the caller frees with gpudibs_error_free.
// - Text is UTF-8. The caller frees each `char*` that it is given with gpudibs_free.
// - The caller sets a struct's `size` to its sizeof. Later releases add members only at a struct's end, and
// write
//   no more than `size` bytes.
// - Any thread may make any call, but a request must not be changed while it is in use.

// NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size,cppcoreguidelines-*): it is C

#include <stddef.h>
#include <stdint.h>

#if !defined(GPUDIBS_BUILDING_C)
#define GPUDIBS_API
#elif defined(_WIN32)
#define GPUDIBS_API __declspec(dllexport)
#else
#define GPUDIBS_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  GPUDIBS_OK = 0,
  GPUDIBS_ERROR_SYSTEM = 1,     ///< such as a full disk
  GPUDIBS_ERROR_INPUT = 2,      ///< a bad argument, variable or file
  GPUDIBS_ERROR_DRIVER = 3,     ///< a GPU driver is installed but does not work
  GPUDIBS_ERROR_NO_DEVICE = 4,  ///< no device meets the request
  GPUDIBS_ERROR_TIMEOUT = 5,    ///< a claim was not granted in time
} gpudibs_status;

typedef struct gpudibs_error gpudibs_error;

/// What failed, and what to do about it, which may be empty. Both last as long as the error.
GPUDIBS_API const char* gpudibs_error_cause(const gpudibs_error* error);
GPUDIBS_API const char* gpudibs_error_remedy(const gpudibs_error* error);

/// These two, and the other calls that free or release, do nothing for a null pointer.
GPUDIBS_API void gpudibs_error_free(gpudibs_error* error);
GPUDIBS_API void gpudibs_free(char* text);

/// The release, such as `0.3.0`.
GPUDIBS_API const char* gpudibs_version(void);

typedef struct {
  size_t size;
  int32_t ordinal;  ///< the N of `cuda:N`, for cudaSetDevice; -1 for the CPU
  char name[28];    ///< `cuda:N`, `xpu:N`, `mps` or `cpu`
} gpudibs_device;

/// The GPUs that a job needs. Wherever one is taken as `const`, null stands for any one GPU.
typedef struct gpudibs_request gpudibs_request;

GPUDIBS_API gpudibs_status gpudibs_request_new(gpudibs_request** request, gpudibs_error** error);
GPUDIBS_API void gpudibs_request_free(gpudibs_request* request);

/// Sets one of the options of `gpudibs pick`, as in ("mem", "20G"). A switch takes "true" or "false".
GPUDIBS_API gpudibs_status gpudibs_request_set(gpudibs_request* request, const char* option,
                                               const char* value, gpudibs_error** error);

/// Chooses GPUs, and claims nothing. `best` gets the first, and `json` what `gpudibs pick --json` prints.
/// Either may be null. If none fits, the status is GPUDIBS_ERROR_NO_DEVICE, and the cause gives each GPU's
/// reason.
GPUDIBS_API gpudibs_status gpudibs_pick(const gpudibs_request* request, gpudibs_device* best, char** json,
                                        gpudibs_error** error);

/// GPUs that this process holds, until it releases them or ends.
typedef struct gpudibs_claim gpudibs_claim;

/// Waits in the queue for at most `timeout` seconds, or for ever if that is negative.
GPUDIBS_API gpudibs_status gpudibs_claim_new(const gpudibs_request* request, double timeout,
                                             gpudibs_claim** claim, gpudibs_error** error);
GPUDIBS_API void gpudibs_claim_release(gpudibs_claim* claim);

GPUDIBS_API size_t gpudibs_claim_count(const gpudibs_claim* claim);
GPUDIBS_API gpudibs_status gpudibs_claim_device(const gpudibs_claim* claim, size_t position,
                                                gpudibs_device* device, gpudibs_error** error);

/// The claim's GPUs, as `gpudibs pick --json` describes them.
GPUDIBS_API gpudibs_status gpudibs_claim_json(const gpudibs_claim* claim, char** json, gpudibs_error** error);

/// The device policy is `cpu`, `gpu` for the best GPU, or a device such as `cuda:1`. All the code in a
/// process shares it, and the process's children start with it.
GPUDIBS_API gpudibs_status gpudibs_set_device_policy(const char* policy, gpudibs_error** error);
GPUDIBS_API gpudibs_status gpudibs_get_device_policy(char** policy, gpudibs_error** error);

/// The device that the policy stands for. With no usable GPU that is the CPU, and the status is still
/// GPUDIBS_OK. `warnings` may be null, or else gets a line for each warning.
GPUDIBS_API gpudibs_status gpudibs_resolve_device(gpudibs_device* device, char** warnings,
                                                  gpudibs_error** error);

/// One device's memory at one moment. A number that is not known is -1.
typedef struct {
  size_t size;
  uint64_t free_bytes;
  uint64_t total_bytes;
  int32_t ordinal;
  int32_t major;  ///< of the compute capability
  int32_t minor;
  int32_t multiprocessors;
  char name[96];  ///< the model
} gpudibs_pressure;

/// Reads a device such as `cuda:0`, cheaply enough for a server to call on every request.
GPUDIBS_API gpudibs_status gpudibs_memory_pressure(const char* device, gpudibs_pressure* pressure,
                                                   gpudibs_error** error);

typedef enum {
  GPUDIBS_FEATURE_OFF = 0,
  GPUDIBS_FEATURE_ON = 1,
  GPUDIBS_FEATURE_UNKNOWN = 2
} gpudibs_feature_state;

/// Whether the binary `file` was built with a feature such as `CUDA`, or if `file` is null, whether this
/// process can use it.
GPUDIBS_API gpudibs_status gpudibs_feature(const char* file, const char* name, gpudibs_feature_state* state,
                                           gpudibs_error** error);

/// All the features, as `gpudibs features --json` prints them.
GPUDIBS_API gpudibs_status gpudibs_features(const char* file, char** json, gpudibs_error** error);

#ifdef __cplusplus
}
#endif

// NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size,cppcoreguidelines-*)
