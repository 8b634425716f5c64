//go:build !linux

package spill

func useHugePages([]byte) {}
