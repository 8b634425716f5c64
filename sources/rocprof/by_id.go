package rocprof

// byID is a map from the ids in a file. Profilers count them up from 0 or 1, and every record
// looks some up, so such ids index a list. The zero value is empty.
type byID[V any] struct {
	low    []idEntry[V]
	others map[int64]V
}

type idEntry[V any] struct {
	value V
	isSet bool
}

func (m *byID[V]) set(id int64, v V) {
	const widestGap = 16
	if id < 0 || id > int64(len(m.low))+widestGap {
		if m.others == nil {
			m.others = map[int64]V{}
		}
		m.others[id] = v
		return
	}
	for int64(len(m.low)) <= id {
		m.low = append(m.low, idEntry[V]{})
	}
	m.low[id] = idEntry[V]{value: v, isSet: true}
}

func (m *byID[V]) find(id int64) (v V, ok bool) {
	if uint64(id) < uint64(len(m.low)) && m.low[id].isSet {
		return m.low[id].value, true
	}
	v, ok = m.others[id]
	return v, ok
}

// get returns the value for an id, or the zero V.
func (m *byID[V]) get(id int64) V {
	v, _ := m.find(id)
	return v
}
