#pragma once

// Records what a library was compiled with, inside the library. It needs C11 or C++11, and no linking. In one
// source file:
//
//   GPUDIBS_EMBED_FEATURES();
//
// or, with features of your own:
//
//   GPUDIBS_EMBED_FEATURES(GPUDIBS_FEATURE(FLASH, USE_FLASH) GPUDIBS_FEATURE(JPEG, 0));
//
// `gpudibs features FILE` reads the record, and the library itself can call gpudibs_built_with("CUDA").

// NOLINTBEGIN(modernize-*,readability-implicit-bool-conversion): it must compile as C

#include <stdbool.h>

#ifdef __cplusplus
#define GPUDIBS_DETAIL_EXTERN extern "C"
#define GPUDIBS_DETAIL_END static_assert(true, "")
#else
#define GPUDIBS_DETAIL_EXTERN extern
#define GPUDIBS_DETAIL_END _Static_assert(true, "")
#endif

/// Names a feature for GPUDIBS_EMBED_FEATURES. The feature is on if `#if value` would be true, or `value` is
/// an empty macro. A `value` that is a version is shown as the feature's detail.
#define GPUDIBS_FEATURE(name, value) #name "=" GPUDIBS_DETAIL_TEXT(value) "\n"

#define GPUDIBS_EMBED_FEATURES(own)                                                                      \
  GPUDIBS_DETAIL_RECORD(GPUDIBS_DETAIL_STANDARD own);                                                    \
  GPUDIBS_DETAIL_EXTERN GPUDIBS_DETAIL_HIDDEN GPUDIBS_DETAIL_USED const char* gpudibs_embedded_features( \
      void) {                                                                                            \
    return gpudibs_feature_record.text;                                                                  \
  }                                                                                                      \
  GPUDIBS_DETAIL_END

#define GPUDIBS_DETAIL_TEXT(...) #__VA_ARGS__

// The list of features is embedded as an ELF note, which both `strip` and --gc-sections keep. On Windows only
// gpudibs_built_with reads the list.
#ifdef _WIN32
#define GPUDIBS_DETAIL_HIDDEN
#define GPUDIBS_DETAIL_USED
#define GPUDIBS_DETAIL_NOTE
#else
#ifdef __APPLE__
#define GPUDIBS_DETAIL_SECTION "__DATA,__gpudibs"
#else
#define GPUDIBS_DETAIL_SECTION ".note.gpudibs"
#endif
#define GPUDIBS_DETAIL_HIDDEN __attribute__((visibility("hidden")))
#define GPUDIBS_DETAIL_USED __attribute__((used))
#define GPUDIBS_DETAIL_NOTE __attribute__((section(GPUDIBS_DETAIL_SECTION), used, aligned(4)))
#endif
#define GPUDIBS_DETAIL_RECORD(lines)         \
  GPUDIBS_DETAIL_NOTE static const struct {  \
    unsigned owner_size, text_size, version; \
    char owner[8];                           \
    char text[(sizeof(lines) + 3) / 4 * 4];  \
  } gpudibs_feature_record = {8, (sizeof(lines) + 3) / 4 * 4, 1, "gpudibs", lines}

#ifdef NDEBUG
#define GPUDIBS_DETAIL_DEBUG "DEBUG=0\n"
#else
#define GPUDIBS_DETAIL_DEBUG "DEBUG=1\n"
#endif
#if defined(__cplusplus) && __cplusplus >= 201402L
#define GPUDIBS_DETAIL_CXX14 GPUDIBS_FEATURE(CXX14, __cplusplus)
#else
#define GPUDIBS_DETAIL_CXX14 "CXX14=0\n"
#endif

// A torch extension loads only with the torch that it was built for, so torch's version is recorded too.
#if defined(__cplusplus) && defined(__has_include)
#if __has_include(<torch/version.h>)
#include <torch/version.h>
#endif
#endif
#ifdef TORCH_VERSION
#define GPUDIBS_DETAIL_TORCH "torch: " TORCH_VERSION "\n"
#else
#define GPUDIBS_DETAIL_TORCH
#endif

// clang-format off
#define GPUDIBS_DETAIL_STANDARD                             \
  GPUDIBS_FEATURE(CUDA, WITH_CUDA)                          \
  GPUDIBS_FEATURE(CPU_SSE, __SSE__)                         \
  GPUDIBS_FEATURE(CPU_SSE2, __SSE2__)                       \
  GPUDIBS_FEATURE(CPU_SSE3, __SSE3__)                       \
  GPUDIBS_FEATURE(CPU_SSE4_1, __SSE4_1__)                   \
  GPUDIBS_FEATURE(CPU_SSE4_2, __SSE4_2__)                   \
  GPUDIBS_FEATURE(CPU_SSE4A, __SSE4A__)                     \
  GPUDIBS_FEATURE(CPU_AVX, __AVX__)                         \
  GPUDIBS_FEATURE(CPU_AVX2, __AVX2__)                       \
  GPUDIBS_FEATURE(OPENMP, _OPENMP)                          \
  GPUDIBS_FEATURE(SSE, __SSE__)                             \
  GPUDIBS_FEATURE(F16C, __F16C__)                           \
  GPUDIBS_FEATURE(CPU_FMA, __FMA__)                         \
  GPUDIBS_FEATURE(CPU_AVX512F, __AVX512F__)                 \
  GPUDIBS_FEATURE(CPU_AVX512BW, __AVX512BW__)               \
  GPUDIBS_FEATURE(CPU_AVX512VL, __AVX512VL__)               \
  GPUDIBS_FEATURE(CPU_AVX512_VNNI, __AVX512VNNI__)          \
  GPUDIBS_FEATURE(CPU_AMX, __AMX_TILE__)                    \
  GPUDIBS_FEATURE(CPU_NEON, __ARM_NEON)                     \
  GPUDIBS_FEATURE(CPU_SVE, __ARM_FEATURE_SVE)               \
  GPUDIBS_FEATURE(ROCM, __HIP_PLATFORM_AMD__)               \
  GPUDIBS_DETAIL_CXX14                                      \
  GPUDIBS_DETAIL_DEBUG                                      \
  GPUDIBS_DETAIL_TORCH
// clang-format on

GPUDIBS_DETAIL_EXTERN GPUDIBS_DETAIL_HIDDEN const char* gpudibs_embedded_features(void);

static inline int gpudibs_detail_upper(char c) {
  return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
}

/// Whether `text` starts with `word`, in any letter case, and has `after` next.
static inline bool gpudibs_detail_starts(const char* text, const char* word, char after) {
  for (; *word != '\0'; ++text, ++word) {
    if (gpudibs_detail_upper(*text) != gpudibs_detail_upper(*word)) return false;
  }
  return *text == after;
}

/// Whether a feature's recorded value means "on". An undefined macro is recorded as its name, and is off.
static inline bool gpudibs_detail_is_on(const char* value) {
  const int first = gpudibs_detail_upper(*value);
  if (gpudibs_detail_starts(value, "true", '\n')) return true;
  return first != '_' && (first < 'A' || first > 'Z') && !gpudibs_detail_starts(value, "0", '\n');
}

/// Whether the calling library was compiled with this feature. The name can be in any letter case.
static inline bool gpudibs_built_with(const char* name) {
  bool on = false;
  for (const char* line = gpudibs_embedded_features(); *line != '\0'; ++line) {
    if (gpudibs_detail_starts(line, name, '=')) {
      while (*line != '=') ++line;
      on = gpudibs_detail_is_on(line + 1);  // the last line for a name counts
    }
    while (*line != '\n') ++line;
  }
  return on;
}

// NOLINTEND(modernize-*,readability-implicit-bool-conversion)
