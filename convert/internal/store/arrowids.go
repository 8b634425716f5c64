package store

// OwnArrow marks the id of an arrow that the input itself holds, until a scan gives it its
// final one.
const OwnArrow = 1 << 63

// maxCorrelation is the highest correlation id that also serves as an arrow's id. That
// leaves room for others among the integers that JavaScript holds exactly.
const maxCorrelation = 1 << 52

// ArrowIDs numbers the arrows of a shard. From low to high its ids are: correlation ids, the
// ids of the input's own arrows, and fresh ones. The next shard's follow.
type ArrowIDs struct {
	// UseCorrelations is set for the first shard. Tools for PyTorch's traces expect a
	// launch's arrow to have its correlation id, and only one shard can have those.
	UseCorrelations bool
	// Offset is the highest id of the shards before.
	Offset uint64

	highestCorrelation, highestOwn uint64
	correlated                     uint64 // the events that have a correlation id, each of which may need a fresh one
}

// NoteCorrelation takes the id of an event that is being read.
func (ids *ArrowIDs) NoteCorrelation(correlation uint64) {
	if correlation != 0 {
		ids.correlated++
	}
	if ids.UseCorrelations && correlation <= maxCorrelation {
		ids.highestCorrelation = max(ids.highestCorrelation, correlation)
	}
}

// NoteOwn takes the id of an arrow that is being read, and returns the one to store.
func (ids *ArrowIDs) NoteOwn(id uint64) uint64 {
	ids.highestOwn = max(ids.highestOwn, id)
	return id | OwnArrow
}

// ForLaunch returns the id to store for the arrow to an operation, once reading has ended.
// isFirst says that no other arrow has its correlation id, and position is the number of
// events before it in the order of those ids.
func (ids *ArrowIDs) ForLaunch(correlation uint64, isFirst bool, position int64) uint64 {
	if isFirst && correlation <= ids.highestCorrelation {
		return correlation
	}
	return ids.highestCorrelation + ids.highestOwn + 1 + uint64(position)
}

// Final returns a stored id as sinks see it.
func (ids *ArrowIDs) Final(stored uint64) uint64 {
	if stored&OwnArrow != 0 {
		return ids.Offset + ids.highestCorrelation + stored&^OwnArrow
	}
	return ids.Offset + stored
}

// Highest returns the bound of the final ids.
func (ids *ArrowIDs) Highest() uint64 {
	return ids.Offset + ids.highestCorrelation + ids.highestOwn + ids.correlated
}
