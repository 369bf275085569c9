package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/vtcode-go/vtcode/binary/internal/memory"
	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// loadSetup is [unstable.Load], whose error is a usage error if the settings load
// without those that were typed.
func loadSetup(o core.Options) (*unstable.Setup, error) {
	setup, err := unstable.Load(o)
	if err == nil {
		return setup, nil
	}
	if o.Overrides, o.Flags = nil, nil; missing(o.ConfigFile) {
		o.ConfigFile = ""
	}
	if _, other := unstable.Load(o); other == nil {
		err = usageError{err}
	}
	return nil, err
}

// load reads the settings for a command that only reports or edits them. It
// writes no file, reads no key and uses no network.
func (p *program) load() (*unstable.Setup, error) {
	setup, err := loadSetup(p.flags.options())
	if err != nil {
		return nil, err
	}
	p.phases.mark("config")
	for _, warning := range setup.Config.Warnings {
		printf(p.stderr, "warning: %s\n", warning)
	}
	return setup, nil
}

// prepare reads the settings for a command that opens a session, and starts
// the diagnostic log.
func (p *program) prepare(o core.Options) (*unstable.Setup, error) {
	o.Version = p.Version
	setup, err := loadSetup(o)
	if err != nil {
		return nil, err
	}
	p.tuned.Do(func() { memory.Profile(setup.Config.Settings.Runtime.MemoryProfile).Apply(os.Getenv) })
	p.phases.mark("config")

	name := setup.Config.Settings.Debug.TraceLevel
	if p.flags.debug {
		name = "debug"
	}
	var level slog.Level
	if name = cmp.Or(os.Getenv("VTCODE_LOG"), name, "error"); level.UnmarshalText([]byte(name)) != nil {
		return nil, usagef("VTCODE_LOG is %q; use error, warn, info or debug", name)
	}
	file := newLogFile(filepath.Join(setup.Sources.Dirs.State, "vtcode.log"))
	setup.Options.Logger = slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: level}))
	if p.Unhardened != nil {
		setup.Options.Logger.Error("hardening", "cause", p.Unhardened)
	}
	p.phases.mark("tracing")
	return setup, nil
}

// maxLog is the size at which the diagnostic log is set aside for a new one.
const maxLog = 8 << 20

// A logFile is opened by its first write, so a quiet run touches no file.
type logFile func() (*os.File, error)

func newLogFile(path string) logFile {
	return sync.OnceValues(func() (*os.File, error) {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		if info, err := os.Stat(path); err == nil && info.Size() > maxLog {
			_ = os.Rename(path, path+".old") // otherwise it goes on growing
		}
		return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	})
}

func (open logFile) Write(line []byte) (int, error) {
	file, err := open()
	if err != nil {
		return 0, err
	}
	return file.Write(line)
}

// interruptible returns a context that the first signal to stop ends. A second
// SIGINT within a second restores the terminal and exits at once.
func (p *program) interruptible(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	signals := make(chan os.Signal, 2)
	// With SIGPIPE taken, a closed stdout is an error and the session is saved.
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	go func() {
		var last time.Time
		for sig := range signals {
			if sig == syscall.SIGPIPE {
				continue
			}
			if sig == os.Interrupt && time.Since(last) < time.Second {
				p.terminal.Restore()
				os.Exit(event.ExitInterrupted)
			}
			last = time.Now()
			cancel()
		}
	}()
	return ctx
}

// phases times the start-up for VTCODE_STARTUP_TRACE.
type phases struct {
	on          bool
	start, last time.Time
	lines       []string
}

func (ph *phases) mark(name string) {
	if !ph.on {
		return
	}
	now, ms := time.Now(), func(d time.Duration) float64 { return d.Seconds() * 1000 }
	ph.lines = append(ph.lines, fmt.Sprintf("startup: %-16s %7.2f ms, %7.2f ms in all\n",
		name, ms(now.Sub(cmp.Or(ph.last, ph.start))), ms(now.Sub(ph.start))))
	ph.last = now
}

// print writes the phases that have not been written yet.
func (ph *phases) print(w io.Writer) {
	for _, line := range ph.lines {
		printf(w, "%s", line)
	}
	ph.lines = nil
}
