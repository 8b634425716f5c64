package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// maxWorkers bounds the memory that jobs in flight take on a large machine.
const maxWorkers = 16

// Workers returns the number of jobs that are worth running at once.
func Workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// A Panic is a panic of another goroutine, raised again in the one that waited for it.
// That way deferred calls clean up, and a caller can recover.
type Panic struct {
	Value any // as recover returned it
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("%v\n\nin the worker:\n%s", p.Value, p.Stack) }

// Unwrap returns the value of the panic if it is an error.
func (p *Panic) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}

// catch runs do, and returns its panic if it has one.
func catch(do func()) (caught *Panic) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case *Panic:
			caught = value
		default:
			caught = &Panic{Value: value, Stack: debug.Stack()}
		}
	}()
	do()
	return nil
}

// A Task is a function that runs on a goroutine of its own.
type Task struct {
	done     chan struct{}
	err      error
	panicked *Panic
}

// Go starts a task. Someone must wait for it.
func Go(do func() error) *Task {
	t := &Task{done: make(chan struct{})}
	go func() {
		defer close(t.done)
		t.panicked = catch(func() { t.err = do() })
	}()
	return t
}

// Wait returns the task's error once it has ended. If the task panicked, so does the
// first call of Wait.
func (t *Task) Wait() error {
	<-t.done
	if p := t.panicked; p != nil {
		t.panicked, t.err = nil, p
		panic(p)
	}
	return t.err
}
