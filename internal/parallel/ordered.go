// Package parallel spreads work over the cores and keeps its order, so that
// results do not depend on how many cores there are.
package parallel

import (
	"runtime"
	"sync/atomic"
)

// maxWorkers bounds the memory that jobs in flight take on a large machine.
const maxWorkers = 16

// An Ordered runs work on many jobs at once, and then finish on one at a time,
// in the order of their submission. Jobs are reused, with whatever buffers they
// have grown.
type Ordered[J any] struct {
	work  func(*J)
	slots []slot[J]
	free  chan *slot[J]
	queue chan *slot[J]
	done  chan struct{}
	err   atomic.Pointer[error]
}

type slot[J any] struct {
	job    J
	worked chan struct{}
}

// NewOrdered starts an Ordered. It must be closed.
func NewOrdered[J any](work func(*J), finish func(*J) error) *Ordered[J] {
	// Beyond the workers' jobs, one is being filled and one is being finished.
	n := min(runtime.GOMAXPROCS(0), maxWorkers) + 2
	o := &Ordered[J]{
		work:  work,
		slots: make([]slot[J], n),
		free:  make(chan *slot[J], n),
		queue: make(chan *slot[J], n),
		done:  make(chan struct{}),
	}
	for i := range o.slots {
		o.slots[i].worked = make(chan struct{}, 1)
		o.free <- &o.slots[i]
	}
	go o.finishAll(finish)
	return o
}

func (o *Ordered[J]) finishAll(finish func(*J) error) {
	defer close(o.done)
	for s := range o.queue {
		<-s.worked
		if o.failure() == nil {
			if err := finish(&s.job); err != nil {
				o.err.Store(&err)
			}
		}
		o.free <- s
	}
}

// Submit waits for an idle job, lets fill set it up, and starts it. Once finish
// has failed it returns that error instead.
func (o *Ordered[J]) Submit(fill func(*J)) error {
	if err := o.failure(); err != nil {
		return err
	}
	s := <-o.free
	fill(&s.job)
	o.queue <- s
	go func() {
		o.work(&s.job)
		s.worked <- struct{}{}
	}()
	return nil
}

// Close waits for the jobs in flight and returns the first error of finish.
// It may be called again.
func (o *Ordered[J]) Close() error {
	select {
	case <-o.done:
	default:
		close(o.queue)
		<-o.done
	}
	return o.failure()
}

func (o *Ordered[J]) failure() error {
	if err := o.err.Load(); err != nil {
		return *err
	}
	return nil
}
