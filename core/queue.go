package core

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
)

// What the user sends during other work waits in the log, where the screen shows it
// and a resumed session finds it. This file is the owner's side of that queue.

const maxQueued = 16

// Send implements [feature.Owner].
func (o *owner) Send(message event.UserMessage, steer bool) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.operations()) == 0 { // a command too can take long, as when a model loads
		// A cancelled turn can leave steering behind, which the model must read first.
		steer = slices.ContainsFunc(o.host.State().Queue, func(q event.MessageQueued) bool { return q.Steer })
		if !steer {
			op := o.workOperation(sendsMessage, feature.Turn(message))
			op.queueID = message.QueueID
			return o.add(op)
		}
	}
	message.QueueID = cmp.Or(message.QueueID, rand.Text())
	return o.queue(event.MessageQueued{Message: message, Steer: steer})
}

// command has a typed command run, now or when the session is idle.
func (o *owner) command(line string, c feature.Command, argument string, failed func(error)) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	waits := c.WaitsForIdle != nil && c.WaitsForIdle(argument)
	if waits && o.hasWork() {
		return o.queue(event.MessageQueued{Message: event.UserMessage{Text: line, QueueID: o.commandPrefix() + rand.Text()}})
	}
	run := func(ctx context.Context) error { return c.Run(ctx, argument) }
	return o.add(&operation{kind: runsCommand, whenIdle: waits, run: run, failed: failed})
}

// commandPrefix starts the ID of each command that was queued since the session was opened.
func (o *owner) commandPrefix() string {
	return fmt.Sprintf("%s%d_", event.QueuedCommand, o.host.Opened)
}

// hasWork reports whether work is running or about to. The caller holds o.mu, as for the next two.
func (o *owner) hasWork() bool {
	return slices.ContainsFunc(o.operations(), func(op *operation) bool { return op.kind != runsCommand })
}

func (o *owner) queue(line event.MessageQueued) error {
	if o.hasWork() && len(o.host.State().Queue) >= maxQueued {
		return fmt.Errorf("%d messages are already waiting; send this one when they have been read", maxQueued)
	}
	o.readQueueSoon()
	return o.host.Log.Append(line)
}

// readQueueSoon has the queue read when the session is next idle.
func (o *owner) readQueueSoon() {
	planned := slices.ContainsFunc(o.pending, func(op *operation) bool { return op.kind == readsQueue && op.ctx.Err() == nil })
	if !planned {
		_ = o.add(&operation{kind: readsQueue, whenIdle: true, run: o.readQueue, failed: o.warn}) // a closed session reads nothing
	}
}

// Wake implements [feature.Owner].
func (o *owner) Wake() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.host.State().Queue) == 0 { // which after a cancellation waits for the user
		o.readQueueSoon()
	}
}

// readQueue runs the command at the head of the queue, or else starts the turn that is due.
func (o *owner) readQueue(ctx context.Context) error {
	if ctx.Err() != nil || o.host.Log.Err() != nil {
		return nil
	}
	if line, ok := o.takeCommand(); ok {
		return o.runQueued(ctx, line)
	}
	before := o.host.Log.Seq()
	switch opening := o.host.Loop.Waiting(); {
	case opening == nil:
	case o.claim(opening):
		o.startWork(feature.Turn(opening...))
	case o.host.Log.Seq() == before:
		return errors.New("a policy asked for a turn with a message whose QueueID is not in the queue")
	default: // the message has just been withdrawn
		o.mu.Lock()
		defer o.mu.Unlock()
		o.readQueueSoon()
	}
	return nil
}

// takeCommand withdraws the head of the queue if that is a command.
func (o *owner) takeCommand() (line event.UserMessage, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	queue := o.host.State().Queue
	if len(queue) == 0 || !queue[0].IsCommand() {
		return line, false
	}
	o.current.kind = runsCommand
	o.readQueueSoon()
	return queue[0].Message, o.withdraw(queue[0].Message.QueueID)
}

func (o *owner) runQueued(ctx context.Context, line event.UserMessage) error {
	if !strings.HasPrefix(line.QueueID, o.commandPrefix()) {
		return errors.New(line.Text + " was queued before the session was reopened, so it was not run.")
	}
	name, argument, _ := feature.ParseCommand(line.Text)
	command, err := o.host.FindCommand(name)
	if err == nil {
		err = command.Run(ctx, argument)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", line.Text, err)
	}
	return nil
}

// claim marks the queued message of an opening as taken, so that it can no longer be
// withdrawn. It reports false if the message is not in the queue.
func (o *owner) claim(opening []event.Record) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, r := range opening {
		message, ok := r.(event.UserMessage)
		if !ok || message.QueueID == "" {
			continue
		}
		if !o.isQueued(message.QueueID) {
			return false
		}
		o.current.queueID = message.QueueID
	}
	return true
}

// TakeBack implements [feature.Owner].
func (o *owner) TakeBack(queueID string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.isClaimed(queueID) {
		return o.isQueued(queueID) && o.withdraw(queueID)
	}
	for _, op := range o.operations() {
		if op.queueID == queueID || op.kind == readsQueue {
			op.cancel()
		}
	}
	return true
}

func (o *owner) withdrawNewest() (event.UserMessage, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	queue := o.host.State().Queue
	if len(queue) == 0 {
		return event.UserMessage{}, false
	}
	message := queue[len(queue)-1].Message
	return message, !o.isClaimed(message.QueueID) && o.withdraw(message.QueueID)
}

// The caller of these three holds o.mu.

func (o *owner) isClaimed(queueID string) bool {
	return queueID != "" && slices.ContainsFunc(o.operations(), func(op *operation) bool { return op.queueID == queueID })
}

func (o *owner) isQueued(queueID string) bool {
	return slices.ContainsFunc(o.host.State().Queue, func(q event.MessageQueued) bool { return q.Message.QueueID == queueID })
}

func (o *owner) withdraw(queueID string) bool {
	return o.host.Log.Append(event.MessageWithdrawn{QueueID: queueID}) == nil
}
