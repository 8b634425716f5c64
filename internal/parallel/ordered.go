// Package parallel spreads work over the cores and keeps its order, so that
// results do not depend on how many cores there are. A panic in any of its
// goroutines reaches the caller.
package parallel

import "sync/atomic"

// ownJobs is the number of jobs that every Ordered may have. It borrows further ones
// from sharedJobs, so that many inputs read side by side hold no more memory and open
// files than a few.
const ownJobs = 2

var sharedJobs = make(chan struct{}, 2*maxWorkers)

// An Ordered runs work on many jobs at once, and then finish on one at a time,
// in the order of their submission. Jobs are reused, with whatever buffers they
// have grown.
type Ordered[J any] struct {
	work     func(*J) // nil if there is only finish
	own      int
	jobs     int // made so far
	free     chan *slot[J]
	queue    chan *slot[J]
	finisher *Task
	closed   bool

	err      atomic.Pointer[error]
	panicked atomic.Pointer[Panic]
	raised   bool // the panic has been passed on
}

// A slot holds a job, and tells when the work on it is done.
type slot[J any] struct {
	job    J
	worked chan struct{}
}

// NewOrdered starts an Ordered. It must be closed.
func NewOrdered[J any](work func(*J), finish func(*J) error) *Ordered[J] {
	// Beyond the workers' jobs, one is being filled and one is being finished.
	return start(work, finish, ownJobs, Workers()+2)
}

// NewPipeline starts an Ordered that has no work to spread: the caller fills the next
// job while an earlier one is finished. It must be closed.
func NewPipeline[J any](finish func(*J) error) *Ordered[J] {
	const jobs = 4
	return start(nil, finish, jobs, jobs)
}

func start[J any](work func(*J), finish func(*J) error, own, most int) *Ordered[J] {
	o := &Ordered[J]{work: work, own: own, free: make(chan *slot[J], most), queue: make(chan *slot[J], most)}
	o.finisher = Go(func() error {
		for s := range o.queue {
			<-s.worked
			if o.err.Load() == nil {
				o.attempt(func() error { return finish(&s.job) })
			}
			o.free <- s
		}
		return nil
	})
	return o
}

// attempt runs do, and notes its failure.
func (o *Ordered[J]) attempt(do func() error) {
	var err error
	if p := catch(func() { err = do() }); p != nil {
		o.panicked.CompareAndSwap(nil, p)
		err = p
	}
	if err != nil {
		failure := err
		o.err.CompareAndSwap(nil, &failure)
	}
}

// Submit waits for an idle job, lets fill set it up, and starts it. Once finish
// has failed it returns that error instead.
func (o *Ordered[J]) Submit(fill func(*J)) error {
	if o.err.Load() != nil {
		return o.Close()
	}
	s := o.idleSlot()
	fill(&s.job)
	o.queue <- s
	if o.work == nil {
		s.worked <- struct{}{}
		return nil
	}
	go func() {
		o.attempt(func() error {
			o.work(&s.job)
			return nil
		})
		s.worked <- struct{}{}
	}()
	return nil
}

func (o *Ordered[J]) idleSlot() *slot[J] {
	if len(o.free) > 0 || o.jobs == cap(o.free) || o.jobs >= o.own && !borrowJob() {
		return <-o.free
	}
	o.jobs++
	return &slot[J]{worked: make(chan struct{}, 1)}
}

func borrowJob() bool {
	select {
	case sharedJobs <- struct{}{}:
		return true
	default:
		return false
	}
}

// Close waits for the jobs in flight and returns the first error of finish. If work
// or finish panicked, so does the first call of Close. It may be called again.
func (o *Ordered[J]) Close() error {
	if !o.closed {
		o.closed = true
		close(o.queue)
		_ = o.finisher.Wait() // it leaves its failures in o
		for range o.jobs - o.own {
			<-sharedJobs
		}
	}
	if p := o.panicked.Load(); p != nil && !o.raised {
		o.raised = true
		panic(p)
	}
	if err := o.err.Load(); err != nil {
		return *err
	}
	return nil
}
