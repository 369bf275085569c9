// Package crash carries a panic from any of a session's goroutines to the
// session, which can then shut down in order.
package crash

import (
	"context"
	"fmt"
	"runtime/debug"
)

// Error is a recovered panic.
type Error struct {
	Value any
	Stack []byte
}

func (e *Error) Error() string { return fmt.Sprintf("panic: %v", e.Value) }

type handlerKey struct{}

// WithHandler returns a context whose goroutines pass their panics to handle.
func WithHandler(ctx context.Context, handle func(*Error)) context.Context {
	return context.WithValue(ctx, handlerKey{}, handle)
}

// Recover is deferred at the top of every goroutine. It hands a panic to the
// context's handler, and lets it take its course if there is none.
func Recover(ctx context.Context) {
	handle, ok := ctx.Value(handlerKey{}).(func(*Error))
	if !ok {
		return
	}
	if v := recover(); v != nil {
		handle(&Error{v, debug.Stack()})
	}
}
