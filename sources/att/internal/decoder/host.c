//go:build linux

// The process that hosts AMD's decoder library. It is the running program, started
// anew: the constructor below takes over before Go does. So a crash in the library
// ends only this process, and a program that uses us needs no helper beside it.
//
// Records go to the parent as a header of three 64-bit words (kind, count, bytes)
// and then the bytes. To disassemble, the host sends the kind ASK with the address
// and the code object, and reads back two words (size, length) and the text.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { RECORDS_FD = 3, ANSWERS_FD = 4, EXIT_CANNOT_LOAD = 90, EXIT_REFUSED = 91 };
enum { GENERATION = 0, WAVE = 3, ASK = 1000 };
enum { OK = 0, OUT_OF_RESOURCES = 2, INVALID_ARGUMENT = 3 };
enum { STATE_SIZE = 8, INSTRUCTION_SIZE = 32 };

// By kind. A record with 0 here begins with its own size.
static const uint64_t record_sizes[] = {0, 32, 24, 64, 4, 0, 24, 24, 8, 0, 0};

typedef struct { uint64_t address, code_object; } pc_t;

typedef struct {
  uint8_t head[32];
  uint64_t states, instructions;
  const void *state_list, *instruction_list;
} wave_t;

typedef int (*parse_t)(uint64_t (*)(uint8_t **, uint64_t *, void *), int (*)(int, void *, uint64_t, void *),
                       int (*)(char *, uint64_t *, uint64_t *, pc_t, void *), void *);

static FILE *records, *answers;
static uint8_t *data;
static uint64_t data_size;

static void put(const void *bytes, uint64_t size) {
  if (size > 0 && fwrite(bytes, size, 1, records) != 1) _exit(1);
}

static void put_header(uint64_t kind, uint64_t count, uint64_t size) {
  uint64_t header[] = {kind, count, size};
  put(header, sizeof header);
}

static void get(void *bytes, uint64_t size) {
  if (size > 0 && fread(bytes, size, 1, answers) != 1) _exit(1);
}

static uint64_t on_data(uint8_t **buffer, uint64_t *size, void *user) {
  *buffer = data;
  *size = data_size;
  data_size = 0;
  return *size;
}

static int on_records(int kind, void *items, uint64_t count, void *user) {
  if (kind == GENERATION) {
    put_header(kind, (uintptr_t)items, 0);
  } else if (kind == WAVE) {
    for (const wave_t *w = items; count > 0; count--, w++) {
      put_header(kind, 1, sizeof *w + w->states * STATE_SIZE + w->instructions * INSTRUCTION_SIZE);
      put(w, sizeof *w);
      put(w->state_list, w->states * STATE_SIZE);
      put(w->instruction_list, w->instructions * INSTRUCTION_SIZE);
    }
  } else if (count > 0) {
    uint64_t size = 0;
    if (kind > 0 && (size_t)kind < sizeof record_sizes / sizeof *record_sizes) {
      size = record_sizes[kind];
      if (size == 0) memcpy(&size, items, sizeof size);
      if (size > 256 || size % 4 != 0) size = 0;  // before 0.2, kind 5 was something else
    }
    put_header(kind, count, count * size);
    put(items, count * size);
  }
  return OK;
}

static int on_address(char *text, uint64_t *size, uint64_t *length, pc_t pc, void *user) {
  static char line[1 << 16];
  uint64_t answer[2];
  put_header(ASK, 1, sizeof pc);
  put(&pc, sizeof pc);
  if (fflush(records) != 0) _exit(1);
  get(answer, sizeof answer);
  if (answer[1] > sizeof line) _exit(1);
  get(line, answer[1]);
  if (answer[0] == 0) return INVALID_ARGUMENT;

  uint64_t room = *length;
  *size = answer[0];
  *length = answer[1];
  if (room < answer[1]) return OUT_OF_RESOURCES;
  memcpy(text, line, answer[1]);
  return OK;
}

static void read_trace(void) {
  for (uint64_t room = 1 << 20;; room *= 2) {
    if (!(data = realloc(data, room))) abort();
    data_size += fread(data + data_size, 1, room - data_size, stdin);
    if (data_size < room) return;
  }
}

__attribute__((constructor)) static void host(void) {
  const char *path = secure_getenv("TRACE_CONVERT_HOSTED_DECODER");
  if (!path) return;
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  if (!(records = fdopen(RECORDS_FD, "w")) || !(answers = fdopen(ANSWERS_FD, "r"))) _exit(1);

  void *library = dlopen(path, RTLD_NOW);
  parse_t parse = library ? (parse_t)dlsym(library, "rocprof_trace_decoder_parse_data") : NULL;
  if (!parse) {
    fprintf(stderr, "\n%s\n", dlerror());
    _exit(EXIT_CANNOT_LOAD);
  }
  read_trace();
  int status = parse(on_data, on_records, on_address, NULL);
  if (fflush(records) != 0) _exit(1);
  if (status != OK) {
    const char *(*explain)(int) = (const char *(*)(int))dlsym(library, "rocprof_trace_decoder_get_status_string");
    const char *words = explain ? explain(status) : NULL;
    fprintf(stderr, "\nstatus %d, %s\n", status, words ? words : "unexplained");
    _exit(EXIT_REFUSED);
  }
  _exit(0);
}
