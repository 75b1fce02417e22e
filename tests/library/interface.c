// Every call of the C interface, used well and badly, on three GPUs of which the second is the emptiest.

#undef NDEBUG
#include <assert.h>
#include <gpudibs.h>
#include <gpudibs/build_features.h>
#include <stdio.h>
#include <string.h>

GPUDIBS_EMBED_FEATURES(GPUDIBS_FEATURE(GREETING, 1));

// NOLINTBEGIN(bugprone-assert-side-effect,readability-function-cognitive-complexity,readability-implicit-bool-conversion):
// a test in plain C

static gpudibs_error* error;

static int fails(gpudibs_status status, gpudibs_status expected, const char* cause) {
  const int as_expected = status == expected && strstr(gpudibs_error_cause(error), cause) != NULL;
  if (!as_expected) printf("%d: %s\n", status, gpudibs_error_cause(error));
  gpudibs_error_free(error);
  return as_expected;
}

static int holds(char* text, const char* part) {
  const int found = strstr(text, part) != NULL;
  gpudibs_free(text);
  return found;
}

static void pick_and_claim(void) {
  gpudibs_device device = {.size = sizeof device};
  gpudibs_request* request = NULL;
  gpudibs_claim* claim = NULL;
  gpudibs_claim* second = NULL;
  char* text = NULL;
  assert(gpudibs_pick(NULL, &device, &text, &error) == GPUDIBS_OK && error == NULL);
  assert(device.ordinal == 1 && strcmp(device.name, "cuda:1") == 0 && holds(text, "passed_over"));
  assert(gpudibs_request_new(&request, NULL) == GPUDIBS_OK);
  assert(fails(gpudibs_request_set(request, "mem", "lots\xff", &error), GPUDIBS_ERROR_INPUT, "lots"));
  assert(fails(gpudibs_request_set(request, "colour", "red", &error), GPUDIBS_ERROR_INPUT, "colour"));
  assert(gpudibs_request_set(request, "only", "1", NULL) == GPUDIBS_OK);
  assert(gpudibs_claim_new(request, -1, &claim, NULL) == GPUDIBS_OK && gpudibs_claim_count(claim) == 1);
  assert(gpudibs_claim_json(claim, &text, NULL) == GPUDIBS_OK && holds(text, "picked GPU 1"));
  assert(fails(gpudibs_claim_device(claim, 1, &device, &error), GPUDIBS_ERROR_INPUT, "position 1"));
  assert(fails(gpudibs_claim_new(request, 0, &second, &error), GPUDIBS_ERROR_TIMEOUT, "") && second == NULL);
  gpudibs_claim_release(claim);
  assert(gpudibs_claim_new(request, 0, &second, NULL) == GPUDIBS_OK);
  gpudibs_claim_release(second);
  assert(gpudibs_request_set(request, "mem", "900G", NULL) == GPUDIBS_OK);
  assert(fails(gpudibs_pick(request, &device, &text, &error), GPUDIBS_ERROR_NO_DEVICE, "900") &&
         text == NULL);
  gpudibs_request_free(request);
}

static void policy_and_features(const char* own_path) {
  gpudibs_device device = {.size = sizeof device};
  gpudibs_feature_state state = GPUDIBS_FEATURE_UNKNOWN;
  char* text = NULL;
  assert(gpudibs_set_device_policy("cuda:9", NULL) == GPUDIBS_OK);
  assert(gpudibs_get_device_policy(&text, NULL) == GPUDIBS_OK && holds(text, "gpu:9"));
  assert(gpudibs_resolve_device(&device, &text, NULL) == GPUDIBS_OK && holds(text, "in place of GPU 9"));
  assert(gpudibs_set_device_policy("cpu", NULL) == GPUDIBS_OK);
  assert(gpudibs_resolve_device(&device, NULL, NULL) == GPUDIBS_OK && device.ordinal == -1);
  assert(fails(gpudibs_set_device_policy("tpu", &error), GPUDIBS_ERROR_INPUT, "not a device"));
  assert(gpudibs_built_with("greeting") && !gpudibs_built_with("CXX14"));
  assert(gpudibs_feature(own_path, "greeting", &state, NULL) == GPUDIBS_OK && state == GPUDIBS_FEATURE_ON);
  assert(gpudibs_feature(own_path, "CUDA", &state, NULL) == GPUDIBS_OK && state == GPUDIBS_FEATURE_OFF);
  assert(gpudibs_feature("/bin/sh", "DEBUG", &state, NULL) == GPUDIBS_OK && state == GPUDIBS_FEATURE_UNKNOWN);
  assert(gpudibs_features(NULL, &text, NULL) == GPUDIBS_OK && holds(text, "3 GPUs"));
}

static void structs_of_other_releases(void) {
  gpudibs_pressure older = {.size = offsetof(gpudibs_pressure, ordinal), .ordinal = 77};
  struct {
    gpudibs_pressure known;
    int later;
  } newer = {{.size = sizeof newer}, 77};
  assert(gpudibs_memory_pressure("cuda:2", &older, NULL) == GPUDIBS_OK && older.total_bytes > 0 &&
         older.ordinal == 77);
  assert(gpudibs_memory_pressure("cuda:2", &newer.known, NULL) == GPUDIBS_OK && newer.known.major == 9 &&
         newer.later == 77);
  older.size = 0;
  assert(fails(gpudibs_memory_pressure("cuda:2", &older, &error), GPUDIBS_ERROR_INPUT, "size"));
}

static void null_pointers(void) {
  gpudibs_pressure pressure = {.size = sizeof pressure};
  assert(fails(gpudibs_memory_pressure(NULL, &pressure, &error), GPUDIBS_ERROR_INPUT, "`device` is a null"));
  assert(gpudibs_memory_pressure("cuda:0", NULL, NULL) == GPUDIBS_ERROR_INPUT);
  assert(gpudibs_request_new(NULL, NULL) == GPUDIBS_ERROR_INPUT);
  assert(gpudibs_request_set(NULL, NULL, NULL, NULL) == GPUDIBS_ERROR_INPUT);
  assert(gpudibs_claim_new(NULL, 0, NULL, NULL) == GPUDIBS_ERROR_INPUT);
  assert(gpudibs_claim_device(NULL, 0, NULL, NULL) == GPUDIBS_ERROR_INPUT);
  assert(gpudibs_claim_json(NULL, NULL, NULL) == GPUDIBS_ERROR_INPUT);
  assert(gpudibs_set_device_policy(NULL, NULL) == GPUDIBS_ERROR_INPUT);
  assert(gpudibs_get_device_policy(NULL, NULL) == GPUDIBS_ERROR_INPUT);
  assert(gpudibs_resolve_device(NULL, NULL, NULL) == GPUDIBS_ERROR_INPUT);
  assert(gpudibs_feature(NULL, NULL, NULL, NULL) == GPUDIBS_ERROR_INPUT);
  assert(gpudibs_features(NULL, NULL, NULL) == GPUDIBS_ERROR_INPUT);
  assert(gpudibs_claim_count(NULL) == 0 && *gpudibs_error_remedy(NULL) == '\0');
  gpudibs_claim_release(NULL);
  gpudibs_request_free(NULL);
}

// NOLINTEND(bugprone-assert-side-effect,readability-function-cognitive-complexity,readability-implicit-bool-conversion)

int main(int count, char** arguments) {
  (void)count;
  pick_and_claim();
  policy_and_features(arguments[0]);
  structs_of_other_releases();
  null_pointers();
  puts(gpudibs_version());
}
