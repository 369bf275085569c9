// Package run provides the tools that run shell commands: exec_command starts
// one, and write_stdin continues one that is still running.
package run

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/spool"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	defaultThreshold    = 8192
	inspectionThreshold = 40_000
	bytesPerToken       = 4
	// windowShare is how many results of the largest size fit in a window.
	windowShare = 8
	// maxSessions is how many commands may run on after their calls, and also how
	// many that have ended wait to be asked about.
	maxSessions = 32
)

// Config says where and how commands run.
type Config struct {
	Workspace tool.Workspace
	// Launcher starts commands. The caller closes it, and Unconfined, after
	// [Commands.Close], which ends what finished commands left in the background.
	Launcher proc.Launcher
	// Unconfined starts the commands that ask to escalate. It is needed
	// only while [Limits.Confined] holds.
	Unconfined proc.Launcher
	// Denied, if set, is given the output of a confined command that failed. It
	// says what the sandbox stopped and how to go on, or returns "".
	Denied func(output string) string
	// News, if set, returns notes from the sandbox for a command that is still running.
	News func() []string
	// Held, if set, reports whether a command waits for the user's answer. A call
	// does not count that time.
	Held func() bool
	// Env is the commands' environment, already free of keys. The shell is
	// looked up on its PATH.
	Env []string
	// SpoolDir takes long output. It is made on first use.
	SpoolDir string
	Mask     secret.Mask
	// Limits is asked at each call, from any goroutine.
	Limits func() Limits
}

// Limits are what can change while commands run.
type Limits struct {
	// Confined says that there is a sandbox, which the model may ask to leave.
	Confined bool
	// NoWayOut says that nobody could agree to that, so the model is not told how.
	NoWayOut bool
	// Threshold is the most bytes of output in a result, or 0 for 8,192. An
	// inspection gets at least 40,000.
	Threshold int
	// Window is the model's context window in tokens, or 0 if unknown. A small
	// one lowers those limits.
	Window int
	// MaxWait is the longest that a call waits, or 0 for an hour.
	MaxWait time.Duration
}

// Commands owns the commands of one session.
type Commands struct {
	// Prefix starts each session id. Started, if set, is given each command of
	// the model's that could change something. Set them before the first call.
	Prefix  string
	Started func(*proc.Job, event.Class)
	// Watcher, if set, may follow any command that takes no input.
	Watcher Watcher

	config     Config
	shell      proc.Shell
	dialect    func() shell.Dialect
	serverWait time.Duration

	mu     sync.Mutex
	live   []*command // those whose end is yet to be reported, oldest first
	lastID int
	closed bool
	// moved is closed, and replaced, to make the calls prepared so far stop waiting.
	moved chan struct{}
	tasks sync.WaitGroup // added to under mu, until closed
}

// New returns a set with no commands. It touches nothing until one is run.
func New(config Config) *Commands {
	return &Commands{
		config:     config,
		shell:      proc.NewShell(config.Env),
		dialect:    sync.OnceValue(func() shell.Dialect { return proc.Dialect(config.Env) }),
		serverWait: serverWait,
		moved:      make(chan struct{}),
	}
}

// Tools returns exec_command and write_stdin. The first is an [event.Observer],
// and must see a resumed log so that no session id is given out twice.
func (c *Commands) Tools() []tool.Tool { return []tool.Tool{execTool{c}, stdinTool{c}} }

// Close asks every running command to end and then kills it, all within about
// two seconds. No command starts afterwards.
func (c *Commands) Close() error {
	c.mu.Lock()
	c.closed = true
	live := slices.Clone(c.live)
	c.mu.Unlock()

	errs := make([]error, len(live))
	var wg sync.WaitGroup
	for i, cmd := range live {
		wg.Go(func() {
			defer crash.Recover(cmd.origin)
			errs[i] = cmd.abandon()
		})
	}
	wg.Wait()
	if err := errors.Join(errs...); err != nil {
		return err // and whatever follows that command would wait for ever
	}
	c.tasks.Wait()
	return nil
}

// start launches cmd, if there is room for it.
func (c *Commands) start(cmd *command, launcher proc.Launcher, spec proc.Spec) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return errors.New("vtcode is shutting down")
	}
	var ids []string
	var ended []*command
	inCall := 0 // any of these may become a session
	for _, other := range c.live {
		switch {
		case other.session == "":
			inCall++
		case other.job.Running():
			ids = append(ids, other.session)
		default:
			ended = append(ended, other)
		}
	}
	// A model that has had a notice of the end seldom asks, and each holds a file.
	for _, old := range ended[:max(0, len(ended)-maxSessions)] {
		old.output.Discard()
		c.forget(old)
	}
	if running := len(ids) + inCall; running >= maxSessions {
		return fmt.Errorf("%d others have not ended; end one with write_stdin and action kill (sessions %s)", running, strings.Join(ids, ", "))
	}
	var output io.Writer = cmd.output
	if cmd.watcher != nil {
		output = io.MultiWriter(output, cmd.watcher.Output)
	}
	if cmd.job, err = proc.Start(cmd.origin, launcher, spec, output); err == nil {
		c.live = append(c.live, cmd)
		c.awaitWatch(cmd)
	}
	return err
}

// file makes a running command a session, or forgets one that has ended. It
// returns the session id, which is "" for a command that ended within its call.
func (c *Commands) file(cmd *command, running bool) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !running {
		c.forget(cmd)
	} else if cmd.session == "" {
		c.lastID++
		cmd.session = c.Prefix + strconv.Itoa(c.lastID)
	}
	return cmd.session
}

// forget is called with the mutex held.
func (c *Commands) forget(cmd *command) {
	c.live = slices.DeleteFunc(c.live, func(other *command) bool { return other == cmd })
}

// find returns the command with a session id, or nil.
func (c *Commands) find(session string) *command {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cmd := range c.live {
		if cmd.session == session && session != "" {
			return cmd
		}
	}
	return nil
}

// shape returns the room for the output of a command of the given class.
func (c *Commands) shape(class event.Class, maxTokens int) spool.Shape {
	limits := c.config.Limits()
	shape := spool.Shape{Limit: cmp.Or(limits.Threshold, defaultThreshold), Listing: class == event.Inspection}
	if shape.Listing {
		shape.Limit = max(shape.Limit, inspectionThreshold)
	}
	for _, tokens := range []int{maxTokens, limits.Window / windowShare} {
		if tokens > 0 && tokens < shape.Limit/bytesPerToken {
			shape.Limit = tokens * bytesPerToken
		}
	}
	return shape
}

// waitTime turns a model's count of units into a time to wait.
func (c *Commands) waitTime(count int, unit time.Duration) time.Duration {
	const least = 50 * time.Millisecond
	most := cmp.Or(c.config.Limits().MaxWait, time.Hour)
	if time.Duration(count) > most/unit {
		return most
	}
	return max(time.Duration(max(count, 0))*unit, least)
}
