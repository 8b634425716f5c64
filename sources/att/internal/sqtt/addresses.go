package sqtt

import (
	"slices"
	"sort"
)

// A codeObject is the range of addresses at which a code object is loaded.
type codeObject struct{ id, address, size uint64 }

func (o codeObject) contains(address uint64) bool {
	return address >= o.address && address-o.address < o.size
}

// maxCodeObjects bounds the memory and the time that a malformed trace can take. The
// addresses of further objects stay absolute, so that no code is found for them.
const maxCodeObjects = 1 << 16

// An addressMap finds the code object that is loaded at an address.
type addressMap struct {
	// objects are in the order of their addresses, and do not overlap.
	objects     []codeObject
	addressByID map[uint64]uint64
}

// firstAbove returns the index of the first object that begins above an address.
func (m *addressMap) firstAbove(address uint64) int {
	return sort.Search(len(m.objects), func(i int) bool { return m.objects[i].address > address })
}

// add loads an object, and reports whether it did: an id that is loaded stays where it
// is. The object replaces those that it overlaps, whose unloading must have been lost.
func (m *addressMap) add(object codeObject) bool {
	_, isLoaded := m.addressByID[object.id]
	if isLoaded || object.id == 0 || object.size == 0 || len(m.objects) == maxCodeObjects {
		return false
	}
	end := m.firstAbove(object.address)
	begin := end
	if begin > 0 && m.objects[begin-1].contains(object.address) {
		begin--
	}
	for end < len(m.objects) && object.contains(m.objects[end].address) {
		end++
	}
	for _, replaced := range m.objects[begin:end] {
		delete(m.addressByID, replaced.id)
	}
	m.objects = slices.Replace(m.objects, begin, end, object)
	if m.addressByID == nil {
		m.addressByID = map[uint64]uint64{}
	}
	m.addressByID[object.id] = object.address
	return true
}

// remove unloads an object, and reports whether it was loaded.
func (m *addressMap) remove(id uint64) bool {
	address, isLoaded := m.addressByID[id]
	if !isLoaded {
		return false
	}
	next := m.firstAbove(address)
	m.objects = slices.Delete(m.objects, next-1, next)
	delete(m.addressByID, id)
	return true
}

func (m *addressMap) resolve(address uint64) PC {
	next := m.firstAbove(address)
	if next == 0 || !m.objects[next-1].contains(address) {
		return PC{Address: address}
	}
	object := m.objects[next-1]
	return PC{CodeObject: object.id, Address: address - object.address}
}
