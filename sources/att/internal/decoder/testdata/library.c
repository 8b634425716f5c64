// A decoder library that does what the first byte of its trace says.
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

typedef struct { uint64_t address, code_object; } pc_t;

int rocprof_trace_decoder_parse_data(uint64_t (*data)(uint8_t **, uint64_t *, void *), int (*record)(int, void *, uint64_t, void *),
                                     int (*isa)(char *, uint64_t *, uint64_t *, pc_t, void *), void *user) {
  enum { INFO = 4 };
  uint8_t *trace;
  uint64_t size;
  if (data(&trace, &size, user) == 0) return 0;
  switch (trace[0]) {
    case 'r':
      return 4;
    case 'c':
      fputs("about to crash\n", stderr);
      *(volatile int *)0 = 1;
  }
  // Reports the size of the trace, that of an instruction, and how many other files are open.
  char text[64];
  uint64_t instruction_size = 0, length = sizeof text;
  isa(text, &instruction_size, &length, (pc_t){.address = 8, .code_object = 1}, user);
  if (trace[0] == 'h') pause();
  int32_t facts[] = {size, instruction_size, 0};
  for (int fd = 5; fd < 1024; fd++) facts[2] += fcntl(fd, F_GETFD) >= 0;
  return record(INFO, facts, 3, user);
}
