//go:build linux

package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/traceconvert/trace-convert/golden/internal/synth"
)

// floor returns the least that a conversion could take on one core: SQLite's bare scan
// of the input's rows, or a plain read of a text, and a plain write of the output's size.
func (b *bench) floor(input string, size int64) time.Duration {
	path, block := filepath.Join(b.dir, "floor"), make([]byte, 1<<20)
	syscall.Sync()
	start := time.Now()
	eachFile(input, func(path string, _ int64) { scan(path, block) })
	f, err := os.Create(path)
	check(err)
	for ; size > 0; size -= int64(len(block)) {
		_, err := f.Write(block[:min(size, int64(len(block)))])
		check(err)
	}
	check(f.Close())
	defer os.Remove(path)
	return time.Since(start)
}

func scan(path string, block []byte) {
	f, err := os.Open(path)
	check(err)
	defer f.Close()
	n, _ := f.Read(block)
	if !bytes.HasPrefix(block[:n], []byte("SQLite format 3")) {
		for n > 0 {
			n, _ = f.Read(block)
		}
		return
	}
	db, err := synth.OpenDatabase(path, "immutable=1")
	check(err)
	defer db.Close()
	// To test a row's last column, SQLite must step through all the others.
	var scans string
	check(db.QueryRow(`select group_concat(format('(select count(*) from "%w" not indexed where "%w" = -7)', name,
		(select name from pragma_table_info(m.name) order by cid desc limit 1)), '+') from sqlite_master m where type = 'table'`).Scan(&scans))
	check(db.QueryRow("select " + scans).Scan(&n))
}

// eachFile visits a file, or all the files in a folder.
func eachFile(root string, visit func(path string, size int64)) {
	check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			visit(path, info.Size())
		}
		return err
	}))
}
