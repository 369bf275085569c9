package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/ui/panichook"
)

// stdinReminderDelay is how long stdin may be silent before the user is told why
// nothing happens.
const stdinReminderDelay = 3 * time.Second

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// promptFrom joins a command's arguments and its piped input, as arrange says
// where there are both. The argument "-" reads stdin even from a terminal.
func (p *program) promptFrom(ctx context.Context, args []string, arrange func(typed, piped string) string) (core.Prompt, error) {
	typed, piped := strings.TrimSpace(strings.Join(args, " ")), ""
	if typed == "-" || !isTerminal(p.stdin) {
		var err error
		if piped, err = p.readStdin(ctx); err != nil {
			return core.Prompt{}, err
		}
	}
	switch {
	case typed == "" || typed == "-":
		typed = piped
	case piped != "":
		typed = arrange(typed, "<stdin>\n"+piped+"\n</stdin>")
	}
	if typed == "" {
		return core.Prompt{}, usagef("the prompt is empty; give it as an argument or on stdin")
	}
	return core.Prompt{Text: typed, Files: p.flags.images}, nil
}

// readStdin returns all of stdin as text, however long it takes to come.
func (p *program) readStdin(ctx context.Context) (string, error) {
	reminder := time.AfterFunc(stdinReminderDelay, func() {
		printf(p.stderr, "vtcode: waiting for stdin to end; add </dev/null if there is nothing to read\n")
	})
	defer reminder.Stop()

	var data []byte
	done := make(chan error, 1)
	go func() { // ends with the process if the context ends first
		defer panichook.Recover(func(err error) { done <- err })
		text := transform.NewReader(remindingReader{p.stdin, reminder}, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
		var err error
		data, err = io.ReadAll(io.LimitReader(text, core.MaxPrompt+1))
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("cannot read stdin: %w", err)
		}
	}
	switch text := string(data); {
	case len(text) > core.MaxPrompt:
		return "", usagef("stdin holds over %d MiB; save it in a file and name that in the prompt", core.MaxPrompt>>20)
	case strings.ContainsRune(text, 0):
		return "", usagef("stdin holds binary data, not text; save it in a file and name that in the prompt")
	case blank(text):
		return "", nil
	default:
		return strings.Trim(text, "\r\n"), nil
	}
}

// remindingReader puts a reminder off for as long as input keeps coming.
type remindingReader struct {
	io.Reader
	reminder *time.Timer
}

func (r remindingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if r.reminder.Stop() {
		r.reminder.Reset(stdinReminderDelay)
	}
	return n, err
}
