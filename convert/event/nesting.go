package event

// A Slot stands for a host slice while it is open. Slots are small numbers, and one is used
// again once nothing can lie within its slice any more. So a sink can keep what it knows of
// the open slices in a list by slot. Zero is no slice.
type Slot uint32

// A Nesting says where a host slice lies among the others. For other events it is zero; a
// GPU operation finds its call with [Launcher].
type Nesting struct {
	// Slot is the slice's own. An instant has none.
	Slot Slot
	// Parent is the slice on the same track that it lies wholly within. Of several, it is
	// the one that began last.
	Parent Slot
	// Range is the innermost range around it. For a slice that is no range, that may be on
	// another thread: see [Trace.AcrossThreads].
	Range Slot
}
