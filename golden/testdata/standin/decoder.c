// A stand-in for librocprof-trace-decoder, with the same interface. Its "raw" files
// are lists of finished records: three 64-bit words (kind, count, bytes), then the bytes.
#include <stdint.h>
#include <string.h>

typedef struct { uint64_t address, code_object; } pc_t;
typedef struct { uint32_t type_and_stall; int32_t duration; int64_t time; pc_t pc; } instruction_t;
typedef struct { uint8_t head[32]; uint64_t states, instructions; void *state_list; instruction_t *instruction_list; } wave_t;

typedef uint64_t (*data_cb)(uint8_t **, uint64_t *, void *);
typedef int (*record_cb)(int, void *, uint64_t, void *);
typedef int (*isa_cb)(char *, uint64_t *, uint64_t *, pc_t, void *);

enum { GENERATION = 0, WAVE = 3, INFO = 4, CRASH = 99, INVALID_SHADER_DATA = 4 };
enum { UNMATCHED = 2, INCOMPLETE = 3 };

const char *rocprof_trace_decoder_get_status_string(int status) {
  return status == INVALID_SHADER_DATA ? "invalid shader data" : "error";
}

// Like the real library, this offers little room at first.
static int is_known(isa_cb isa, pc_t pc, void *user) {
  char text[4096];
  uint64_t size = 0, length = 16;
  int status = isa(text, &size, &length, pc, user);
  if (status == 2 && length <= sizeof text) status = isa(text, &size, &length, pc, user);
  return status == 0 && size > 0 && length > 0;
}

int rocprof_trace_decoder_parse_data(data_cb data, record_cb record, isa_cb isa, void *user) {
  uint8_t *at;
  uint64_t left;
  int32_t notice = 0;
  while (data(&at, &left, user) > 0) {
    while (left > 0) {
      uint64_t *header = (uint64_t *)at;
      if (left < 24 || header[0] > CRASH) return INVALID_SHADER_DATA;
      if (header[2] > left - 24) {
        notice = INCOMPLETE;
        break;
      }
      if (header[0] == CRASH) *(volatile int *)0 = 1;
      if (header[0] == WAVE) {
        wave_t *w = (wave_t *)(at + 24);
        w->state_list = w + 1;
        w->instruction_list = (instruction_t *)((uint8_t *)(w + 1) + 8 * w->states);
        for (uint64_t i = 0; i < w->instructions; i++) {
          if (!is_known(isa, w->instruction_list[i].pc, user)) {
            memset(&w->instruction_list[i].pc, 0, sizeof(pc_t));
            notice = UNMATCHED;
          }
        }
      }
      if (header[0] == GENERATION) record(GENERATION, (void *)header[1], 0, user);
      else record(header[0], at + 24, header[1], user);
      at += 24 + header[2];
      left -= 24 + header[2];
    }
  }
  if (notice) record(INFO, &notice, 1, user);
  return 0;
}
