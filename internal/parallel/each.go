package parallel

import (
	"context"
	"sync"
	"sync/atomic"
)

// Each calls do with 0 to n-1, in that order and on up to so many goroutines at once. It
// returns what a plain loop would: the error of the lowest number that fails. A failure
// cancels the contexts of the higher numbers, and those not yet begun never are.
//
// A panic cancels all, and is raised again once every call has returned.
func Each(ctx context.Context, n, goroutines int, do func(ctx context.Context, i int) error) error {
	calls := make([]call, n)
	for i := range calls {
		calls[i].ctx, calls[i].cancel = context.WithCancel(ctx)
	}
	defer cancelAll(calls)

	var next atomic.Int64
	var failed atomic.Bool
	var group sync.WaitGroup
	for range min(max(goroutines, 1), n) {
		group.Go(func() {
			for !failed.Load() {
				i := int(next.Add(1)) - 1
				if i >= n {
					return
				}
				c := &calls[i]
				c.panicked = catch(func() { c.err = do(c.ctx, i) })
				switch {
				case c.panicked != nil:
					failed.Store(true)
					cancelAll(calls)
				case c.err != nil:
					failed.Store(true)
					cancelAll(calls[i+1:])
				}
			}
		})
	}
	group.Wait()
	return firstFailure(calls)
}

// A call is one run of the function given to Each.
type call struct {
	ctx      context.Context
	cancel   context.CancelFunc
	err      error
	panicked *Panic
}

func cancelAll(calls []call) {
	for i := range calls {
		calls[i].cancel()
	}
}

func firstFailure(calls []call) error {
	for _, c := range calls {
		if c.panicked != nil {
			panic(c.panicked)
		}
	}
	for _, c := range calls {
		if c.err != nil {
			return c.err
		}
	}
	return nil
}
