package sqlite

// #cgo CFLAGS: -O2
// #cgo darwin LDFLAGS: -Wl,-undefined,dynamic_lookup
// #include "chunk.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	_ "github.com/mattn/go-sqlite3" // compiles the SQLite that chunk.c calls
)

// The ways to store a column.
const (
	intColumn       = C.TC_INT
	nullIntColumn   = C.TC_NULL_INT
	floatColumn     = C.TC_FLOAT
	nullFloatColumn = C.TC_NULL_FLOAT
	textColumn      = C.TC_TEXT
)

// A chunk's rows are laid out as Go structs with 8-byte words.
const _ uint = uint(unsafe.Sizeof(uintptr(0))) - 8 // fails to compile on a 32-bit machine

// errDamaged marks SQLite's finding that the file's structure is broken.
var errDamaged = errors.New("the database is damaged")

// A failure is any other error of SQLite's.
type failure string

func (f failure) Error() string { return "cannot read the database: " + string(f) }

// A conn is a connection. It serves one goroutine at a time.
type conn struct {
	c     *C.tc_conn
	query string // the one that is prepared
}

func connect(uri string, writable bool) (*conn, error) {
	text := C.CString(uri)
	defer C.free(unsafe.Pointer(text))
	var mode C.int
	if writable {
		mode = 1
	}
	var handle *C.tc_conn
	status := C.tc_open(text, mode, &handle)
	c := &conn{c: handle}
	if err := c.check(status); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *conn) close() { C.tc_close(c.c) }

func (c *conn) check(status C.int) error {
	const notADatabase = 26
	if status == C.TC_OK {
		return nil
	}
	message := C.GoString(C.tc_message(c.c))
	if status == C.TC_CORRUPT || status == notADatabase {
		return fmt.Errorf("%w (%s)", errDamaged, message)
	}
	return failure(message)
}

func (c *conn) exec(sql string) error {
	text := C.CString(sql)
	defer C.free(unsafe.Pointer(text))
	return c.check(C.tc_exec(c.c, text))
}

// read runs a query that calls tc_row with columns of the given types, and
// returns its rows. They live in C's memory until the next read.
func read[Row any](c *conn, q query, first, last int64, rowLimit int) ([]Row, error) {
	if c.query != q.sql {
		c.query = ""
		text := C.CString(q.sql)
		defer C.free(unsafe.Pointer(text))
		if err := c.check(C.tc_prepare(c.c, text, (*C.char)(unsafe.Pointer(&q.types[0])), C.int(len(q.types)))); err != nil {
			return nil, err
		}
		c.query = q.sql
	}
	err := c.check(C.tc_read(c.c, C.int64_t(first), C.int64_t(last), C.size_t(rowLimit)))
	return unsafe.Slice((*Row)(unsafe.Pointer(c.c.words)), c.c.rows), err
}
