//go:build !cgo

package needscgo

const _ int = "trace-convert needs cgo for SQLite: install gcc, set CGO_ENABLED=1"
