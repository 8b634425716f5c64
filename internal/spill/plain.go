package spill

import (
	"reflect"
	"unsafe"
)

// Bytes returns the memory of some values, to be copied into a record's tail. T must
// hold no pointers.
func Bytes[T any](values []T) []byte {
	var value T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(value)))
}

// Values undoes Bytes, without a copy.
func Values[T any](tail []byte) []T {
	var value T
	n := len(tail) / int(unsafe.Sizeof(value))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&tail[0])), n)
}

// hasPointers reports whether the collector would have to see a value of this type.
func hasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return hasPointers(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if hasPointers(field.Type) {
				return true
			}
		}
		return false
	case reflect.Chan, reflect.Func, reflect.Interface, reflect.Map, reflect.Pointer, reflect.Slice, reflect.String, reflect.UnsafePointer:
		return true
	default:
		return false
	}
}

// A record is stored as the length of its tail, its value and its tail, with no padding.
// The 64-bit processors that we run on read a number from any address.
const lengthSize = 4

func headSize[T any]() int {
	var value T
	return lengthSize + int(unsafe.Sizeof(value))
}

// recordSize returns the size of the record that buf begins with.
func recordSize[T any](buf []byte) int {
	return headSize[T]() + int(*(*uint32)(unsafe.Pointer(unsafe.SliceData(buf))))
}

func setTailLen(record []byte, n int) {
	*(*uint32)(unsafe.Pointer(unsafe.SliceData(record))) = uint32(n)
}

// valueAt returns the value of the record that buf begins with.
func valueAt[T any](buf []byte) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(buf)), lengthSize))
}
