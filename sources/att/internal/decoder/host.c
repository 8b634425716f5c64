//go:build linux

// The process that hosts AMD's decoder library. It is a fork of the running program
// that never returns to Go. So a crash in the library ends only this process, and a
// program that uses us needs no helper beside it and no hook in its start-up. Only the
// forking thread lives on here; the C library keeps malloc, stdio and dlopen usable.
//
// Records go to the parent as a header of three 64-bit words (kind, count, bytes)
// and then the bytes. To disassemble, the host sends the kind ASK with the address
// and the code object, and reads back two words (size, length) and the text.

#define _GNU_SOURCE
#include "host.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { RECORDS_FD = 3, ANSWERS_FD = 4, KEPT_FDS = 5, EXIT_CANNOT_LOAD = 90, EXIT_REFUSED = 91 };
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
  for (uint64_t room = 0;;) {
    if (data_size == room) {
      room = room == 0 ? 1 << 20 : 2 * room;
      data = realloc(data, room);
      if (!data) abort();
    }
    ssize_t got = read(STDIN_FILENO, data + data_size, room - data_size);
    if (got < 0) _exit(1);
    if (got == 0) return;
    data_size += got;
  }
}

// Leaves the host with these files as its descriptors 0 to 4, and with none of the parent's.
static void keep_only(const int files[KEPT_FDS]) {
  int copies[KEPT_FDS];
  for (int fd = 0; fd < KEPT_FDS; fd++) copies[fd] = fcntl(files[fd], F_DUPFD, KEPT_FDS);
  for (int fd = 0; fd < KEPT_FDS; fd++) {
    if (dup2(copies[fd], fd) < 0) _exit(1);
  }
#ifdef SYS_close_range
  if (syscall(SYS_close_range, KEPT_FDS, ~0U, 0) == 0) return;
#endif
  for (long fd = KEPT_FDS, end = sysconf(_SC_OPEN_MAX); fd < end; fd++) close(fd);
}

// Go's handlers cannot run here, since its other threads are gone.
static void reset_signals(void) {
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN) signal(number, SIG_DFL);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void host(const char *path) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  records = fdopen(RECORDS_FD, "w");
  answers = fdopen(ANSWERS_FD, "r");
  if (!records || !answers) _exit(1);

  void *library = dlopen(path, RTLD_NOW);
  parse_t parse = library ? (parse_t)dlsym(library, "rocprof_trace_decoder_parse_data") : NULL;
  if (!parse) {
    dprintf(STDERR_FILENO, "\n%s\n", dlerror());
    _exit(EXIT_CANNOT_LOAD);
  }
  read_trace();
  int status = parse(on_data, on_records, on_address, NULL);
  if (fflush(records) != 0) _exit(1);
  if (status != OK) {
    const char *(*explain)(int) = (const char *(*)(int))dlsym(library, "rocprof_trace_decoder_get_status_string");
    const char *words = explain ? explain(status) : NULL;
    dprintf(STDERR_FILENO, "\nstatus %d, %s\n", status, words ? words : "unexplained");
    _exit(EXIT_REFUSED);
  }
  _exit(0);
}

int tc_start_host(const char *library, int trace_fd, int messages_fd, int records_fd, int answers_fd) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_t child = fork();
  if (child == 0) {
    keep_only((const int[KEPT_FDS]){trace_fd, messages_fd, messages_fd, records_fd, answers_fd});
    reset_signals();
    host(library);
  }
  int cause = errno;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  errno = cause;
  return child;
}
