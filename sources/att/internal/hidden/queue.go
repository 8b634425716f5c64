package hidden

// A cursorQueue is a binary heap, with the cursor that is due first on top. It is
// written out because the calls of container/heap cost as much as the rest of the sweep.
type cursorQueue []dueCursor

type dueCursor struct {
	due    int64
	cursor *cursor
}

// push adds a cursor. It never displaces one that is due at the same time.
func (q *cursorQueue) push(due int64, c *cursor) {
	*q = append(*q, dueCursor{})
	heap, at := *q, len(*q)-1
	for at > 0 {
		parent := (at - 1) / 2
		if heap[parent].due <= due {
			break
		}
		heap[at] = heap[parent]
		at = parent
	}
	heap[at] = dueCursor{due: due, cursor: c}
}

// postponeFirst gives the first cursor a new time.
func (q cursorQueue) postponeFirst(due int64) {
	c, at := q[0].cursor, 0
	for child := 1; child < len(q); child = 2*at + 1 {
		if child+1 < len(q) && q[child+1].due < q[child].due {
			child++
		}
		if due <= q[child].due {
			break
		}
		q[at] = q[child]
		at = child
	}
	q[at] = dueCursor{due: due, cursor: c}
}

func (q *cursorQueue) removeFirst() {
	last := len(*q) - 1
	(*q)[0] = (*q)[last]
	*q = (*q)[:last]
	if last > 0 {
		q.postponeFirst((*q)[0].due)
	}
}
