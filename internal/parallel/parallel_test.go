package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

var errPlanted = errors.New("planted")

// runOrdered squares 0 to n-1, and calls the hooks with each number.
func runOrdered(n int, inWork func(int), inFinish func(int) error) (squares []int, err error) {
	type job struct{ number, square int }
	o := NewOrdered(func(j *job) {
		inWork(j.number)
		j.square = j.number * j.number
	}, func(j *job) error {
		squares = append(squares, j.square)
		return inFinish(j.number)
	})
	defer o.Close()
	for i := range n {
		if err := o.Submit(func(j *job) { j.number = i }); err != nil {
			return squares, err
		}
	}
	err = o.Close()
	return squares, err
}

func yield(int)         { runtime.Gosched() }
func succeed(int) error { return nil }

func TestOrderedKeepsTheOrder(t *testing.T) {
	squares, err := runOrdered(500, yield, succeed)
	require.NoError(t, err)
	require.Len(t, squares, 500)
	for i, square := range squares {
		require.Equal(t, i*i, square)
	}
	require.Empty(t, sharedJobs, "borrowed jobs are given back")
}

func TestOrderedStopsAtTheFirstError(t *testing.T) {
	squares, err := runOrdered(500, yield, func(i int) error {
		if i >= 3 {
			return fmt.Errorf("%w at %d", errPlanted, i)
		}
		return nil
	})
	require.EqualError(t, err, "planted at 3")
	require.Equal(t, []int{0, 1, 4, 9}, squares)
}

func TestPanicsReachTheCaller(t *testing.T) {
	panicAt7 := func(i int) {
		if i == 7 {
			panic(errPlanted)
		}
	}
	failing := func(i int) error {
		panicAt7(i)
		return succeed(i)
	}
	for name, run := range map[string]func(){
		"work":   func() { _, _ = runOrdered(500, panicAt7, succeed) },
		"finish": func() { _, _ = runOrdered(8, yield, failing) },
		"task":   func() { _ = Go(func() error { return failing(7) }).Wait() },
		"each":   func() { _ = Each(t.Context(), 20, 4, func(_ context.Context, i int) error { return failing(i) }) },
	} {
		t.Run(name, func(t *testing.T) {
			caught := catch(run)
			require.NotNil(t, caught)
			require.ErrorIs(t, caught, errPlanted)
			require.Contains(t, string(caught.Stack), "TestPanicsReachTheCaller", "the stack is that of the worker")
			require.Empty(t, sharedJobs)
		})
	}
}

func TestEachReturnsTheErrorOfAPlainLoop(t *testing.T) {
	laterFailed := make(chan struct{})
	var begun atomic.Int64
	err := Each(t.Context(), 100, 3, func(ctx context.Context, i int) error {
		begun.Add(1)
		switch i {
		case 0:
			<-laterFailed
			if ctx.Err() != nil {
				return ctx.Err()
			}
		case 1:
			defer close(laterFailed)
		default:
			<-ctx.Done()
		}
		return fmt.Errorf("%w at %d", errPlanted, i)
	})
	require.EqualError(t, err, "planted at 0")
	require.LessOrEqual(t, begun.Load(), int64(3))
}
