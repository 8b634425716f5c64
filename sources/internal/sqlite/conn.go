package sqlite

// #cgo CFLAGS: -O2
// #cgo darwin LDFLAGS: -Wl,-undefined,dynamic_lookup
// #include "chunk.h"
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	_ "github.com/mattn/go-sqlite3" // compiles the SQLite that chunk.c calls
)

// A storage is a way to store a column in a row.
type storage int32

const (
	intColumn       storage = C.TC_INT
	nullIntColumn   storage = C.TC_NULL_INT
	floatColumn     storage = C.TC_FLOAT
	nullFloatColumn storage = C.TC_NULL_FLOAT
	textColumn      storage = C.TC_TEXT
)

// A slot is where and how a column is stored in a row. It is laid out as C's tc_column.
type slot struct {
	storage storage
	word    int32
}

// A query is SQL that passes columns to tc_row, and where to store them.
type query struct {
	sql string
	// slots has one for each argument of tc_row, and then those that read as NULL.
	slots    []slot
	selected int // the number of arguments
}

// A chunk's rows are laid out as Go structs with 8-byte words.
const _ uint = uint(unsafe.Sizeof(uintptr(0))) - 8 // fails to compile on a 32-bit machine

// errDamaged marks SQLite's finding that the file's structure is broken.
var errDamaged = errors.New("the database is damaged")

// A sqlError is any other error of SQLite's.
type sqlError string

func (f sqlError) Error() string { return "cannot read the database: " + string(f) }

// A conn is a connection. It serves one goroutine at a time.
type conn struct {
	handle   *C.tc_conn
	prepared query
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
	c := &conn{handle: handle}
	if err := c.check(status); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *conn) close() { C.tc_close(c.handle) }

func (c *conn) check(status C.int) error {
	const notADatabase = 26
	if status == C.TC_OK {
		return nil
	}
	message := C.GoString(C.tc_message(c.handle))
	if status == C.TC_CORRUPT || status == notADatabase {
		return fmt.Errorf("%w (%s)", errDamaged, message)
	}
	return sqlError(message)
}

func (c *conn) exec(sql string) error {
	text := C.CString(sql)
	defer C.free(unsafe.Pointer(text))
	return c.check(C.tc_exec(c.handle, text))
}

func (c *conn) prepare(q query) error {
	// The same columns can be read into different structs.
	if c.prepared.sql == q.sql && slices.Equal(c.prepared.slots, q.slots) {
		return nil
	}
	c.prepared = query{}
	text := C.CString(q.sql)
	defer C.free(unsafe.Pointer(text))
	slots := (*C.tc_column)(unsafe.Pointer(&q.slots[0]))
	if err := c.check(C.tc_prepare(c.handle, text, slots, C.int(q.selected), C.int(len(q.slots)))); err != nil {
		return err
	}
	c.prepared = q
	return nil
}

// read runs a query with first and last as its parameters, and returns its rows. They
// live in C's memory until the next read.
func read[Row any](c *conn, q query, first, last int64, rowLimit int) ([]Row, error) {
	if err := c.prepare(q); err != nil {
		return nil, err
	}
	err := c.check(C.tc_read(c.handle, C.int64_t(first), C.int64_t(last), C.size_t(rowLimit)))
	return unsafe.Slice((*Row)(unsafe.Pointer(c.handle.words)), c.handle.rows), err
}
