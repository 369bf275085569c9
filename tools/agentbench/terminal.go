package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/creack/pty"
)

const settle, drawTimeout = 5 * time.Second, 15 * time.Second

// A terminal is the emulator's end of an agent's session.
type terminal struct {
	pty   *os.File
	start time.Time

	mu   sync.Mutex
	seen sightings
}

// sightings is what an agent has drawn: how much, when it last did, and when each
// mark first showed.
type sightings struct {
	written              int
	drawn, echoed, ended time.Time
}

// attend starts the agent in a terminal, and returns once it has settled.
func (s *subject) attend(ctx context.Context) (*terminal, error) {
	t, err := s.openTerminal(ctx, s.tui)
	if err != nil {
		return nil, err
	}
	if err := t.awaitEcho(ctx); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (s *subject) openTerminal(ctx context.Context, args []string) (*terminal, error) {
	master, slave, err := pty.Open()
	if err != nil {
		return nil, err
	}
	t := &terminal{pty: master}
	log, err := os.Create(filepath.Join(s.dir, "tui.log"))
	if err == nil {
		go t.read(log)
		// With no echo, only the agent can draw what is typed.
		err = cmp.Or(pty.Setsize(master, &pty.Winsize{Rows: 40, Cols: 120}), stopEcho(master))
	}
	if err == nil {
		// killTree ends and reaps it.
		cmd := s.command(context.WithoutCancel(ctx), s.path, args...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = slave, slave, slave, ownSession(true)
		t.start = time.Now()
		err = cmd.Start()
	}
	if err = cmp.Or(err, slave.Close()); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *terminal) close() {
	killTree()
	_ = t.pty.Close()
}

func (t *terminal) look() sightings {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.seen
}

// send ignores an agent that has gone, since it then fails to draw.
func (t *terminal) send(keys string) { _, _ = t.pty.WriteString(keys) }

// read takes in what the agent draws, until the agent has gone.
func (t *terminal) read(log *os.File) {
	defer log.Close()
	emulator := newXterm()
	buf, old := make([]byte, 64<<10), 0
	for {
		n, err := t.pty.Read(buf[old:])
		if err != nil {
			return
		}
		output := buf[:old+n]
		t.notice(output, n)
		_, _ = log.Write(output[old:]) // only a person reads it
		if answers := emulator.answer(output, old); len(answers) > 0 {
			t.send(string(answers))
		}
		// A mark or a query may straddle two reads.
		old = copy(buf, output[max(0, len(output)-maxQuery):])
	}
}

func (t *terminal) notice(output []byte, fresh int) {
	now := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.seen.written, t.seen.drawn = t.seen.written+fresh, now
	if t.seen.echoed.IsZero() && bytes.Contains(output, []byte(typedMark)) {
		t.seen.echoed = now
	}
	if t.seen.ended.IsZero() && bytes.Contains(output, []byte(endMark)) {
		t.seen.ended = now
	}
}

// awaitEcho types a key until it is drawn, since an agent may drop early input,
// and then lets the agent settle.
func (t *terminal) awaitEcho(ctx context.Context) error {
	var typed time.Time
	for t.look().echoed.IsZero() {
		if time.Since(t.start) > drawTimeout {
			return errors.New("no typed key was drawn")
		}
		if isRaw(t.pty) && time.Since(typed) > 25*time.Millisecond {
			typed = time.Now()
			t.send(typedMark)
		}
		if err := pause(ctx, time.Millisecond); err != nil {
			return err
		}
	}
	return pause(ctx, settle)
}

// submit replaces the line with the prompt, and waits until the model is asked.
func (t *terminal) submit(ctx context.Context, asked <-chan struct{}) error {
	const clearLine = "\x15"
	for _, keys := range []string{clearLine, prompt, "\r"} {
		// Keys in quick succession would be taken for a paste.
		if err := pause(ctx, 400*time.Millisecond); err != nil {
			return err
		}
		t.send(keys)
	}
	select {
	case <-asked:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(drawTimeout):
		return errors.New("the typed prompt was not submitted")
	}
}

// awaitEnd waits for the end of the long reply, and for the redraw after it.
func (t *terminal) awaitEnd(ctx context.Context, deadline time.Time) error {
	for seen := t.look(); seen.ended.IsZero(); seen = t.look() {
		if time.Now().After(deadline) || !seen.drawn.IsZero() && time.Since(seen.drawn) > drawTimeout {
			return errors.New("the end of the reply was never drawn")
		}
		if err := pause(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
	return pause(ctx, 500*time.Millisecond)
}
