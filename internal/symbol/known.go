package symbol

import (
	"strings"
	"sync"
)

// knownNames remembers demangled names. The ranks of a job run the same kernels, and without it
// a tenth of the time for hundreds of ranks goes on demangling them again. The zero value is empty.
type knownNames struct {
	mu        sync.RWMutex
	byMangled map[string]string
	bytes     int
}

// maxKnownBytes bounds the text that is kept. Later names are worked out each time.
const maxKnownBytes = 2 << 20

// get returns what work makes of a name. Any goroutine may call it.
func (k *knownNames) get(name string, work func(string) string) string {
	k.mu.RLock()
	text, isKnown := k.byMangled[name]
	k.mu.RUnlock()
	if isKnown {
		return text
	}
	name = strings.Clone(name) // it may be part of a large buffer
	text = work(name)

	k.mu.Lock()
	defer k.mu.Unlock()
	if size := len(name) + len(text); k.bytes+size <= maxKnownBytes {
		if k.byMangled == nil {
			k.byMangled = map[string]string{}
		}
		k.byMangled[name] = text
		k.bytes += size
	}
	return text
}
