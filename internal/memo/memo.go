// Package memo caches names and tracks, which take work to find and then come
// up millions of times.
package memo

// A Memo is a function that remembers its result for each argument.
type Memo[K comparable, V any] struct {
	compute func(K) V
	values  map[K]V
	lastKey K
	last    V
}

// New returns a memo of compute.
func New[K comparable, V any](compute func(K) V) *Memo[K, V] {
	return &Memo[K, V]{compute: compute, values: map[K]V{}}
}

// Get returns compute(key).
func (m *Memo[K, V]) Get(key K) V {
	if key == m.lastKey && len(m.values) > 0 {
		return m.last
	}
	v, ok := m.values[key]
	if !ok {
		v = m.compute(key)
		m.values[key] = v
	}
	m.lastKey, m.last = key, v
	return v
}
