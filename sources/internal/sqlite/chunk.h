// The scanner's C half. It fills a whole chunk of rows per call, because a call
// from Go into C costs more than SQLite takes to produce a value.

#include <stdint.h>
#include <stdlib.h>

// How a column is stored in a row of a chunk. Text takes the three words of a
// Go slice; the others take one.
enum { TC_INT, TC_NULL_INT, TC_FLOAT, TC_NULL_FLOAT, TC_TEXT };

enum { TC_OK = 0, TC_NOMEM = 7, TC_CORRUPT = 11 };

typedef struct sqlite3 sqlite3;
typedef struct sqlite3_stmt sqlite3_stmt;

// A column's type, and its first word within a row.
typedef struct {
  int32_t type, word;
} tc_column;

// A connection and the chunk that it last read.
typedef struct {
  sqlite3 *db;
  sqlite3_stmt *query;
  tc_column *columns; // those that the query selects, then those that read as NULL
  int selected_count, column_count, row_words;
  int64_t *words;
  size_t rows, row_limit, word_capacity;
  char *text;
  size_t text_size, text_capacity;
} tc_conn;

int tc_open(const char *uri, int writable, tc_conn **conn);
void tc_close(tc_conn *conn);
const char *tc_message(tc_conn *conn);
int tc_exec(tc_conn *conn, const char *sql);

// tc_prepare takes a query that passes the first selected_count columns to the function tc_row.
int tc_prepare(tc_conn *conn, const char *sql, const tc_column *columns, int selected_count, int column_count);

// tc_read runs the query with two parameters. More than row_limit rows are an error.
int tc_read(tc_conn *conn, int64_t first, int64_t last, size_t row_limit);
