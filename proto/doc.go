// Package perfettopb is the part of Perfetto's schema that trace-convert uses.
package perfettopb

//go:generate go run ./internal/generate
