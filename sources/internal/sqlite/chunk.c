#include "chunk.h"

#include <math.h>
#include <string.h>

// The part of SQLite's interface that we use. The code behind it is the copy
// that go-sqlite3 compiles, whose header other packages cannot include.
typedef struct sqlite3_context sqlite3_context;
typedef struct sqlite3_value sqlite3_value;
int sqlite3_open_v2(const char *, sqlite3 **, int, const char *);
int sqlite3_close(sqlite3 *);
int sqlite3_limit(sqlite3 *, int, int);
int sqlite3_exec(sqlite3 *, const char *, int (*)(void *, int, char **, char **), void *, char **);
const char *sqlite3_errmsg(sqlite3 *);
int sqlite3_create_function(sqlite3 *, const char *, int, int, void *,
                            void (*)(sqlite3_context *, int, sqlite3_value **),
                            void (*)(sqlite3_context *, int, sqlite3_value **), void (*)(sqlite3_context *));
int sqlite3_prepare_v2(sqlite3 *, const char *, int, sqlite3_stmt **, const char **);
int sqlite3_bind_int64(sqlite3_stmt *, int, long long);
int sqlite3_step(sqlite3_stmt *);
int sqlite3_reset(sqlite3_stmt *);
int sqlite3_finalize(sqlite3_stmt *);
void *sqlite3_user_data(sqlite3_context *);
void sqlite3_result_error_code(sqlite3_context *, int);
int sqlite3_value_type(sqlite3_value *);
long long sqlite3_value_int64(sqlite3_value *);
double sqlite3_value_double(sqlite3_value *);
const void *sqlite3_value_blob(sqlite3_value *);
int sqlite3_value_bytes(sqlite3_value *);

enum {
  OPEN_READONLY = 0x1, OPEN_READWRITE = 0x2, OPEN_URI = 0x40, OPEN_NOMUTEX = 0x8000,
  UTF8 = 1, DIRECTONLY = 0x80000, LIMIT_LENGTH = 0, INTEGER = 1, NULL_TYPE = 5, ROW = 100,
};

// The longest value or row that we read.
enum { MAX_VALUE_BYTES = 64 << 20 };

static int grow(void *pointer, size_t *capacity, size_t need, size_t unit) {
  if (need <= *capacity) return 1;
  void **memory = pointer, *grown = realloc(*memory, 2 * need * unit);
  if (!grown) return 0;
  *memory = grown;
  *capacity = 2 * need;
  return 1;
}

// add_text copies a value. It stores an offset, since the text may yet move.
static int add_text(tc_conn *c, sqlite3_value *value, int64_t *slice) {
  const void *bytes = sqlite3_value_blob(value);
  size_t size = sqlite3_value_bytes(value);
  if (!grow(&c->text, &c->text_capacity, c->text_size + size + 1, 1)) return 0;
  if (size) memcpy(c->text + c->text_size, bytes, size);
  slice[0] = c->text_size;
  slice[1] = slice[2] = size;
  c->text_size += size;
  return 1;
}

static void set_real(int64_t *word, double number) { memcpy(word, &number, sizeof number); }

// set_null stores what stands for NULL in a column of this type.
static void set_null(int type, int64_t *word) {
  switch (type) {
  case TC_NULL_INT: word[0] = INT64_MIN; break;
  case TC_NULL_FLOAT: set_real(word, NAN); break;
  case TC_TEXT: word[0] = word[1] = word[2] = 0; break;
  default: word[0] = 0;
  }
}

// add_row is the step of an aggregate function. Taking rows this way, SQLite
// never leaves its own loop, which is faster than stepping from row to row.
static void add_row(sqlite3_context *context, int count, sqlite3_value **values) {
  tc_conn *c = sqlite3_user_data(context);
  if (c->rows == c->row_limit || count != c->selected_count) {
    sqlite3_result_error_code(context, TC_CORRUPT);
    return;
  }
  if (!grow(&c->words, &c->word_capacity, (c->rows + 1) * c->row_words, sizeof *c->words)) {
    sqlite3_result_error_code(context, TC_NOMEM);
    return;
  }
  int64_t *row = c->words + c->rows * c->row_words;
  const tc_column *columns = c->columns;
  for (int i = 0; i < count; i++) {
    int type = columns[i].type;
    int64_t *word = row + columns[i].word;
    if (type == TC_INT) {
      *word = sqlite3_value_int64(values[i]);
    } else if (type == TC_NULL_INT) {
      *word = sqlite3_value_type(values[i]) == INTEGER ? sqlite3_value_int64(values[i]) : INT64_MIN;
    } else if (type != TC_TEXT) {
      int is_null = type == TC_NULL_FLOAT && sqlite3_value_type(values[i]) == NULL_TYPE;
      set_real(word, is_null ? NAN : sqlite3_value_double(values[i]));
    } else if (!add_text(c, values[i], word)) {
      sqlite3_result_error_code(context, TC_NOMEM);
      return;
    }
  }
  for (int i = count; i < c->column_count; i++) set_null(columns[i].type, row + columns[i].word);
  c->rows++;
}

static void no_result(sqlite3_context *context) { (void)context; }

static void offsets_to_pointers(tc_conn *c) {
  for (int i = 0; i < c->selected_count; i++) {
    if (c->columns[i].type != TC_TEXT) continue;
    for (size_t row = 0; row < c->rows; row++) c->words[row * c->row_words + c->columns[i].word] += (intptr_t)c->text;
  }
}

int tc_open(const char *uri, int writable, tc_conn **conn) {
  tc_conn *c = *conn = calloc(1, sizeof *c);
  if (!c) return TC_NOMEM;
  int status = sqlite3_open_v2(uri, &c->db, (writable ? OPEN_READWRITE : OPEN_READONLY) | OPEN_URI | OPEN_NOMUTEX, NULL);
  if (status != TC_OK) return status;
  sqlite3_limit(c->db, LIMIT_LENGTH, MAX_VALUE_BYTES);
  return sqlite3_create_function(c->db, "tc_row", -1, UTF8 | DIRECTONLY, c, NULL, add_row, no_result);
}

void tc_close(tc_conn *c) {
  if (!c) return;
  sqlite3_finalize(c->query);
  sqlite3_close(c->db);
  free(c->columns);
  free(c->words);
  free(c->text);
  free(c);
}

const char *tc_message(tc_conn *c) { return sqlite3_errmsg(c ? c->db : NULL); }

int tc_exec(tc_conn *c, const char *sql) { return sqlite3_exec(c->db, sql, NULL, NULL, NULL); }

int tc_prepare(tc_conn *c, const char *sql, const tc_column *columns, int selected_count, int column_count) {
  sqlite3_finalize(c->query);
  c->query = NULL;
  free(c->columns);
  c->columns = malloc(column_count * sizeof *columns);
  if (!c->columns) return TC_NOMEM;
  memcpy(c->columns, columns, column_count * sizeof *columns);
  c->selected_count = selected_count;
  c->column_count = column_count;
  c->row_words = 0;
  for (int i = 0; i < column_count; i++) c->row_words += columns[i].type == TC_TEXT ? 3 : 1;
  return sqlite3_prepare_v2(c->db, sql, -1, &c->query, NULL);
}

int tc_read(tc_conn *c, int64_t first, int64_t last, size_t row_limit) {
  c->rows = c->text_size = 0;
  c->row_limit = row_limit;
  sqlite3_bind_int64(c->query, 1, first);
  sqlite3_bind_int64(c->query, 2, last);
  while (sqlite3_step(c->query) == ROW) {}
  offsets_to_pointers(c);
  return sqlite3_reset(c->query);
}
