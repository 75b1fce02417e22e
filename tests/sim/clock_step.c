// Preloaded, it shifts the time of day by the seconds in the file $SIM_CLOCK_STEP, as `date --set` would.
// With $SIM_CLOCK_SKIP it shifts the uptime too, as if that time had passed.

#define _GNU_SOURCE  // NOLINT: the C library's own switch

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int stepped(clockid_t clock, struct timespec* now) {
  int (*const real)(clockid_t, struct timespec*) = dlsym(RTLD_NEXT, "clock_gettime");
  const int result = real(clock, now);
  const char* path = getenv("SIM_CLOCK_STEP");
  FILE* file = (clock == CLOCK_REALTIME || (clock == CLOCK_BOOTTIME && getenv("SIM_CLOCK_SKIP") != NULL)) &&
                       path != NULL
                   ? fopen(path, "re")
                   : NULL;
  if (file == NULL) return result;
  char step[32] = "";
  if (fgets(step, sizeof step, file) != NULL) now->tv_sec += strtol(step, NULL, 10);
  (void)fclose(file);
  return result;
}

// NOLINTNEXTLINE: the header names the parameters
int clock_gettime(clockid_t, struct timespec*) __attribute__((alias("stepped")));
