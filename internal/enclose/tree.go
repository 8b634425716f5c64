package enclose

// A tree holds open ranges by their ends, however they cross. It is a treap, in which work
// for a whole subtree is noted at its root and handed down later. So opening, crediting and
// closing each take logarithmic time.
type tree[R any] struct {
	root  *node[R]
	added uint64
}

// A node is an open range. Of two with one end, the later is on the left.
type node[R any] struct {
	record      R
	end         int64
	own         []Work
	pending     []Work // for this node and all below it
	priority    uint64
	left, right *node[R]
}

func (t *tree[R]) add(record R, end int64) *node[R] {
	t.added++
	n := &node[R]{record: record, end: end, priority: scramble(t.added)}
	t.root = t.root.insert(n)
	return n
}

// scramble makes a priority that looks random and is the same in every run.
func scramble(v uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	v *= odd
	return (v ^ v>>32) * odd
}

func (n *node[R]) insert(added *node[R]) *node[R] {
	if n == nil {
		return added
	}
	n.handDown()
	if added.end <= n.end {
		n.left = n.left.insert(added)
		if top := n.left; top.priority > n.priority {
			n.left, top.right = top.right, n
			return top
		}
		return n
	}
	n.right = n.right.insert(added)
	if top := n.right; top.priority > n.priority {
		n.right, top.left = top.left, n
		return top
	}
	return n
}

func (n *node[R]) handDown() {
	n.own = addAll(n.own, n.pending)
	for _, child := range [...]*node[R]{n.left, n.right} {
		if child != nil {
			child.pending = addAll(child.pending, n.pending)
		}
	}
	n.pending = n.pending[:0]
}

// credit gives work to every range that lasts until end.
func (t *tree[R]) credit(end int64, w Work) {
	for n := t.root; n != nil; {
		if n.end < end {
			n = n.right
			continue
		}
		n.own = add(n.own, w)
		if n.right != nil {
			n.right.pending = add(n.right.pending, w)
		}
		n = n.left
	}
}

// innermost returns, of the ranges that last until end, the one that ends first, or nil.
func (t *tree[R]) innermost(end int64) (found *node[R]) {
	for n := t.root; n != nil; {
		if n.end < end {
			n = n.right
		} else {
			found, n = n, n.left
		}
	}
	return found
}

// takeEnded removes a range that ends at end or sooner, or returns nil. Its own work is complete.
func (t *tree[R]) takeEnded(end int64) *node[R] {
	first := t.root
	for first != nil && first.left != nil {
		first = first.left
	}
	if first == nil || first.end > end {
		return nil
	}
	link := &t.root
	for *link != first {
		(*link).handDown()
		link = &(*link).left
	}
	first.handDown()
	*link, first.right = first.right, nil
	return first
}

// dropEnded is takeEnded for all such ranges.
func (t *tree[R]) dropEnded(end int64) {
	for more := true; more; {
		more = t.takeEnded(end) != nil
	}
}
