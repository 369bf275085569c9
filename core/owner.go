package core

import (
	"context"
	"slices"
	"sync"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/log/store"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
)

// An operation is one thing for a session's owner to do.
type operation struct {
	kind operationKind
	// whenIdle has it wait until no work is running.
	whenIdle bool
	run      func(context.Context) error
	failed   func(error)
	// queueID is that of the message whose turn it starts, if that has one.
	queueID string
	// workAfter is the number of the log's last entry when its work began.
	workAfter int64

	ctx    context.Context
	cancel context.CancelFunc
}

type operationKind int

const (
	runsCommand operationKind = iota
	sendsMessage
	doesWork   // that a feature enqueued
	readsQueue // and starts whatever turn is due
)

// An owner decides what a session does next. Its one goroutine takes operations from
// a queue, in order. One of them may start work, such as a turn, which then runs
// beside it. Its lock is never held across either, so nobody waits for them.
type owner struct {
	host *feature.Host
	exit func(cause error)
	wake chan struct{}

	mu      sync.Mutex
	pending []*operation
	// current is the operation that the goroutine is in, and working the one whose work is running.
	current, working *operation
	// idle is closed while all three are empty.
	idle chan struct{}
	// next, once set, names the session to open in this one's place.
	next *string
}

func newOwner(host *feature.Host, exit func(error)) *owner {
	o := &owner{host: host, exit: exit, wake: make(chan struct{}, 1), idle: make(chan struct{})}
	close(o.idle)
	return o
}

// run is the owner's goroutine. As the session closes it runs what is left, with a
// context that has ended, so that a message which was taken is recorded.
func (o *owner) run() {
	closing := o.host.Context().Done()
	for {
		op, finished := o.take()
		switch {
		case finished:
			return
		case op != nil:
			o.perform(op)
			continue
		}
		select {
		case <-o.wake:
		case <-closing:
			closing = nil
		}
	}
}

// take returns the first operation that can run now, or reports that none ever will.
func (o *owner) take() (op *operation, finished bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.current != nil && o.current != o.working {
		o.current.cancel()
	}
	o.current = nil
	if i := slices.IndexFunc(o.pending, func(op *operation) bool { return !op.whenIdle || o.working == nil }); i >= 0 {
		o.current = o.pending[i]
		o.pending = slices.Delete(o.pending, i, i+1)
		return o.current, false
	}
	if o.working != nil {
		return nil, false
	}
	if !o.isIdle() {
		close(o.idle)
	}
	return nil, o.host.Context().Err() != nil
}

func (o *owner) perform(op *operation) {
	defer crash.Recover(op.ctx)
	if err := op.run(op.ctx); err != nil {
		op.failed(err)
	}
}

// startWork runs work for the current operation, on a goroutine of its own. Unless
// the user cancels it, the queue is read afterwards.
func (o *owner) startWork(work feature.Work) {
	o.mu.Lock()
	defer o.mu.Unlock()
	op := o.current
	op.workAfter = o.host.Log.Seq()
	o.working = op
	go func() {
		defer func() {
			o.mu.Lock()
			defer o.mu.Unlock()
			if op.ctx.Err() == nil {
				o.readQueueSoon()
			}
			op.cancel()
			o.working = nil
			o.signal()
		}()
		defer crash.Recover(op.ctx)
		o.host.Do(op.ctx, work)
	}()
}

// workOperation returns an operation that starts work once the session is idle.
func (o *owner) workOperation(kind operationKind, work feature.Work) *operation {
	return &operation{kind: kind, whenIdle: true, run: func(context.Context) error {
		o.startWork(work)
		return nil
	}}
}

// add puts an operation in the queue. The caller holds o.mu, as for the next three.
//
// A feature's work goes ahead of the user's later inputs, since it belongs to the
// command or answer that asked for it. If that command was cancelled, so is the work.
func (o *owner) add(op *operation) error {
	if o.host.Context().Err() != nil {
		return store.ErrClosed
	}
	op.ctx, op.cancel = context.WithCancel(o.host.Context())
	if by := o.current; op.kind == doesWork && by != nil && by.kind == runsCommand && by.ctx.Err() != nil {
		op.cancel()
	}
	at := len(o.pending)
	if i := slices.IndexFunc(o.pending, func(other *operation) bool { return other.kind != doesWork }); i >= 0 && op.kind == doesWork {
		at = i
	}
	o.pending = slices.Insert(o.pending, at, op)
	if o.isIdle() {
		o.idle = make(chan struct{})
	}
	o.signal()
	return nil
}

func (o *owner) signal() {
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

func (o *owner) isIdle() bool {
	select {
	case <-o.idle:
		return true
	default:
		return false
	}
}

// operations lists those that are running or waiting.
func (o *owner) operations() []*operation {
	all := append([]*operation{o.working, o.current}, o.pending...)
	return slices.DeleteFunc(all, func(op *operation) bool { return op == nil })
}

func (o *owner) awaitIdle(ctx context.Context) {
	o.mu.Lock()
	idle := o.idle
	o.mu.Unlock()
	select {
	case <-idle:
	case <-ctx.Done():
	}
}

func (o *owner) warn(err error) { o.host.Warn(err.Error()) }

// Enqueue implements [feature.Owner].
func (o *owner) Enqueue(work feature.Work) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.add(o.workOperation(doesWork, work))
}

// Working implements [feature.Owner].
func (o *owner) Working() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.working == nil {
		return false
	}
	end, seq := store.Last[event.TurnEnded](o.host.Log)
	return seq <= o.working.workAfter || end.Continues
}

// Cancel implements [feature.Owner].
func (o *owner) Cancel() {
	if !slices.ContainsFunc(feature.FindAll[feature.Interrupter](o.host), feature.Interrupter.Interrupt) {
		o.cancelAll()
	}
}

// cancelAll ends every operation's context. What is queued in the log then waits for the user.
func (o *owner) cancelAll() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, op := range o.operations() {
		op.cancel()
	}
}

// Exit implements [feature.Owner].
func (o *owner) Exit() { o.exit(context.Canceled) }

// HandOver implements [feature.Owner].
func (o *owner) HandOver(resume string) {
	o.mu.Lock()
	o.next = &resume
	o.mu.Unlock()
	o.Exit()
}

func (o *owner) successor() (resume string, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.next == nil {
		return "", false
	}
	return *o.next, true
}
