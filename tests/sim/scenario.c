#define _GNU_SOURCE  // NOLINT: the C library's own switch

#include "scenario.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#include <sys/socket.h>
#endif

#ifdef _WIN32
#define OPEN_FLAGS (O_BINARY | O_NOINHERIT)
#define MODIFIED(info) ((info)->st_mtime)
#else
#define OPEN_FLAGS O_CLOEXEC
#define MODIFIED(info) ((info)->st_mtim.tv_nsec)
#endif

static _Atomic(const Scenario*) current;

static const char* after(const char* string) {
  return string + strlen(string) + 1;
}

const char* text_of(const Record* record, const char* key) {
  for (const char* at = record->fields; *at != '\0'; at = after(after(at))) {
    if (strcmp(at, key) == 0) return after(at);
  }
  return NULL;
}

long long number_of(const Record* record, const char* key, long long otherwise) {
  const char* text = text_of(record, key);
  return text == NULL ? otherwise : strtoll(text, NULL, 10);
}

bool is_kind(const Record* record, const char* kind) {
  return strcmp(record->kind, kind) == 0;
}

static long long stamp_of(const struct stat* info) {
  return MODIFIED(info) + (info->st_size * 1000000007LL) + ((long long)info->st_ino * 31);
}

/// Each line ends with a tab and a newline, which become the end of a value and the empty key.
static void parse(char* text, size_t size, Scenario* fresh) {
  static const Record no_driver = {"driver", "", false};
  Record* records = calloc((size / 4) + 1, sizeof(Record));
  fresh->records = records;
  fresh->gpus = (const Record**)calloc((size / 4) + 1, sizeof(Record*));
  fresh->driver = &no_driver;
  for (char* end = strchr(text, '\n'); end != NULL; text = end + 1, end = strchr(text, '\n')) {
    *end = '\0';
    records->has_rules = strstr(text, "\tfail.") != NULL || strstr(text, "\tdelay.") != NULL;
    for (char* at = text; at < end; ++at) {
      if (*at == '\t' || *at == '=') *at = '\0';
    }
    records->kind = text;
    records->fields = after(text);
    if (is_kind(records, "driver")) fresh->driver = records;
    if (is_kind(records, "gpu")) fresh->gpus[fresh->gpu_count++] = records;
    ++records;
  }
}

static const Scenario* load(const char* path) {
  const int file = open(path, O_RDONLY | OPEN_FLAGS);
  struct stat info;
  if (file < 0 || fstat(file, &info) != 0) abort();
  char* text = calloc((size_t)info.st_size + 1, 1);
  if (read(file, text, (size_t)info.st_size) != info.st_size) abort();
  close(file);

  Scenario* fresh = calloc(1, sizeof(Scenario));
  parse(text, (size_t)info.st_size, fresh);
  fresh->log = text_of(fresh->driver, "log");
  fresh->missing = text_of(fresh->driver, "missing");
  fresh->is_static = text_of(fresh->driver, "static") != NULL;
  fresh->stamp = stamp_of(&info);
  atomic_store(&current, fresh);
  return fresh;
}

const Scenario* scenario(void) {
  const Scenario* known = atomic_load(&current);
  if (known != NULL && known->is_static) return known;
  const char* path = getenv("SIM_SCENARIO");
  struct stat info;
  if (path == NULL || stat(path, &info) != 0) abort();
  return known != NULL && known->stamp == stamp_of(&info) ? known : load(path);
}

const Record* slice_of(const Scenario* now, unsigned gpu, unsigned slot) {
  for (const Record* record = now->records; record->kind != NULL; ++record) {
    if (is_kind(record, "slice") && number_of(record, "gpu", -1) == gpu &&
        number_of(record, "slot", -1) == slot)
      return record;
  }
  return NULL;
}

static long long rule(const Record* record, const char* verb, const char* function) {
  char key[128];
  (void)snprintf(key, sizeof key, "%s.%s", verb, function);
  if (text_of(record, key) == NULL) (void)snprintf(key, sizeof key, "%s.*", verb);
  return number_of(record, key, 0);
}

static int obey(const Record* record, const char* function) {
  if (record == NULL || !record->has_rules) return 0;
  const long long delay = rule(record, "delay", function);
  if (delay < 0) {
    for (;;) sleep(3600);
  }
  if (delay > 0) usleep((useconds_t)delay);
  return (int)rule(record, "fail", function);
}

/// The process that a call is made for: this one, or in a reader, the one that made the reader's channel.
static int caller(void) {
#ifdef __linux__
  char name[16] = "";
  struct ucred peer;
  socklen_t size = sizeof peer;
  if (prctl(PR_GET_NAME, name) == 0 && strcmp(name, "gpudibs-reader") == 0 &&
      getsockopt(STDERR_FILENO + 1, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0)
    return (int)peer.pid;
#endif
  return (int)getpid();
}

int enter(const Scenario* now, const Record* device, const char* function) {
  if (now->log != NULL) {
    const int file = open(now->log, O_WRONLY | O_APPEND | O_CREAT | OPEN_FLAGS, 0666);
    char line[128];
    const int length = snprintf(line, sizeof line, "%d %s\n", caller(), function);
    if (file >= 0 && write(file, line, (size_t)length) != length) abort();
    close(file);
  }
  const int status = obey(now->driver, function);
  return status != 0 ? status : obey(device, function);
}

bool is_missing(const char* symbol) {
  const Scenario* known = atomic_load(&current);
  const char* list = (known != NULL ? known : scenario())->missing;
  for (const char* at = list; at != NULL && (at = strstr(at, symbol)) != NULL; ++at) {
    const char next = at[strlen(symbol)];
    if (next == '\0' || next == ',') return true;
  }
  return false;
}
