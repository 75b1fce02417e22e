// Claims 20 GiB of a GPU, and shows how full it is. After `cmake --install`, build it with:
//   cc claim.c $(pkg-config --cflags --libs gpudibs)

#include <gpudibs.h>
#include <stdio.h>

int main(void) {
  gpudibs_request* request = NULL;
  gpudibs_claim* claim = NULL;
  gpudibs_error* error = NULL;
  gpudibs_device device = {.size = sizeof device};
  gpudibs_pressure pressure = {.size = sizeof pressure};

  const int failed =
      gpudibs_request_new(&request, &error) || gpudibs_request_set(request, "mem", "20G", &error) ||
      gpudibs_claim_new(request, 600, &claim, &error) || gpudibs_claim_device(claim, 0, &device, &error) ||
      gpudibs_memory_pressure(device.name, &pressure, &error);
  if (failed) {
    (void)fprintf(stderr, "%s. %s\n", gpudibs_error_cause(error), gpudibs_error_remedy(error));
  } else {
    printf("cudaSetDevice(%d): %s, %.0f%% free\n", device.ordinal, pressure.name,
           100.0 * (double)pressure.free_bytes / (double)pressure.total_bytes);
  }
  gpudibs_error_free(error);
  gpudibs_claim_release(claim);
  gpudibs_request_free(request);
  return failed;
}
