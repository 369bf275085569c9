package run

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
	"github.com/vtcode-go/vtcode/core/spool"
)

const (
	progressEvery = 100 * time.Millisecond
	progressLines = 10
	// afterAnswer is the least that a command gets to finish once it is no longer held.
	afterAnswer = time.Second
	maxTitle    = 200
	// A job keeps this much of the end of its output.
	maxKept, keptLines = 8 << 10, 200
)

// A command is one started shell command.
type command struct {
	text     string // as the model wrote it
	search   bool   // exit code 1 means that nothing matched
	tty      bool
	confined bool
	direct   bool // the user ran it
	shape    spool.Shape
	held     func() bool // as in Config
	// origin is the context of the call that started it, for handling panics.
	origin  context.Context
	job     *proc.Job
	output  *spool.Spool
	watcher *Watch // nil unless the command is followed

	// These two are guarded by the mutex of its Commands.
	session  string
	followed bool
	// killed says that the model stopped it, and stopped that the user did.
	killed, stopped atomic.Bool
	typing          sync.Mutex

	mu    sync.Mutex
	shown string // the end of what its reports have held
}

// take returns the output since the last report, and whether there has been any at all.
func (c *command) take(running bool) (preview spool.Preview, printed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if running {
		preview = c.output.Take(c.shape)
	} else {
		preview = c.output.Finish(c.shape)
	}
	c.shown = textfile.Clip(c.shown+preview.Text, len(c.shown+preview.Text), maxKept)
	return preview, c.shown != ""
}

// kept returns the end of all its output, reported or not.
func (c *command) kept() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := strings.TrimRight(c.shown+c.output.Tail(keptLines), "\n")
	return textfile.Clip(all, len(all), maxKept)
}

// watch returns when the command or ctx ends, after maxWait, or with a note for
// the model once moved is closed. Meanwhile it reports the last lines of output
// as they change.
func (c *command) watch(ctx context.Context, maxWait time.Duration, moved <-chan struct{}, progress func(tail string)) (note string) {
	timeout, tick := time.NewTimer(maxWait), time.NewTimer(progressEvery)
	defer timeout.Stop()
	defer tick.Stop()
	for shown := ""; ; tick.Reset(progressEvery) {
		select {
		case <-c.job.Done():
			return ""
		case <-ctx.Done():
			return ""
		case <-timeout.C:
			return ""
		case <-moved:
			return prompts.Text("moved_to_background")
		case <-tick.C:
		}
		if c.held != nil && c.held() {
			timeout.Reset(max(maxWait, afterAnswer))
		}
		if tail := c.output.Tail(progressLines); tail != shown && tail != "" && progress != nil {
			shown = tail
			progress(tail)
		}
	}
}

// send types text, giving up on a program that has not read it within maxWait.
func (c *command) send(ctx context.Context, text string, maxWait time.Duration) error {
	const ctrlC = "\x03"
	if !c.tty {
		if strings.TrimSpace(text) == ctrlC {
			return c.job.Interrupt()
		}
		return errors.New("nothing was typed, as stdin is closed: to give it input, start the command again with tty set")
	}
	c.typing.Lock()
	defer c.typing.Unlock()
	ctx, cancel := context.WithTimeout(ctx, max(maxWait, time.Second))
	defer cancel()
	if n, err := c.job.Type(ctx, text); err != nil {
		return fmt.Errorf("the command took only %d of the %d bytes typed: it is not reading its input", n, len(text))
	}
	return nil
}

// abandon ends a command whose output nobody is going to ask for.
func (c *command) abandon() error {
	c.killed.Store(true)
	c.job.Stop()
	c.output.Discard()
	if c.job.Running() {
		return fmt.Errorf("the command %q could not be killed: end it yourself", oneLine(c.text, maxTitle))
	}
	return nil
}

// oneLine returns text on one line of at most limit characters.
func oneLine(text string, limit int) string {
	runes := []rune(plain.Line(text))
	if len(runes) > limit {
		runes = append(runes[:limit-1], '…')
	}
	return string(runes)
}
