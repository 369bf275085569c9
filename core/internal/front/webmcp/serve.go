// Package webmcp serves a workspace to paired web pages from a terminal, with
// no session and no model.
package webmcp

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	pages "github.com/vtcode-go/vtcode/core/internal/feature/webmcp"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/crash"
	"github.com/vtcode-go/vtcode/core/internal/text/plain"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Options say what to serve, and to whom.
type Options struct {
	setup.Options
	// Origins get a code each, as do those in the settings.
	Origins []string
	// Root narrows what pages see to a folder of the workspace. A folder outside
	// it is served as a workspace, with its own settings and trust.
	Root string
	// Each line of Input asks for new codes, which are printed on Output.
	// Reading it goes on until it ends, which may be after Serve has.
	Input  io.Reader
	Output io.Writer
	// Load takes the place of [setup.Load].
	Load func(setup.Options) (*setup.Setup, error)
}

// An OriginsError says that [Options.Origins] holds a malformed origin, or that
// none was named there or in the settings.
type OriginsError struct{ error }

// Serve accepts pages until ctx ends.
func Serve(ctx context.Context, o Options) (err error) {
	loaded, root, err := o.load()
	if err != nil {
		return err
	}
	origins, err := o.origins(loaded.Config.Settings.WebMCP.AllowedOrigins)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx = crash.WithHandler(ctx, func(err *crash.Error) { stop(err) })
	paired := make(chan string)
	server, err := listen(ctx, loaded, root, func(origin string) { send(ctx, paired, origin) })
	if err != nil {
		return err
	}
	defer func() {
		stop(nil)
		err = errors.Join(err, server.close())
	}()

	for _, warning := range slices.Concat(loaded.Config.Warnings, loaded.Keys.Warnings()) {
		_ = o.print("warning: " + warning) // the next line meets the same error
	}
	rights := "read it and propose edits"
	if server.acts {
		rights = "read it, change it and run checks"
	}
	err = cmp.Or(o.print("Serving "+server.root+". A paired page can "+rights+".\nEnter gives new codes, and Ctrl+C stops."), o.invite(server, origins))
	for entered := lines(ctx, o.Input); err == nil; {
		select {
		case <-entered:
			err = o.invite(server, origins)
		case origin := <-paired:
			err = o.print("A page from " + origin + " has paired.")
		case <-ctx.Done():
			if crashed, ok := errors.AsType[*crash.Error](context.Cause(ctx)); ok {
				return crashed
			}
			return nil
		}
	}
	return err
}

// load returns the setup whose rules hold in the root, and the root.
func (o Options) load() (loaded *setup.Setup, root string, err error) {
	sources, err := setup.Locate(o.Options)
	if err != nil {
		return nil, "", err
	}
	workspace := tool.Workspace(sources.Workspace)
	if root, err = filepath.Abs(cmp.Or(o.Root, sources.Workspace)); err != nil {
		return nil, "", err
	}
	if !workspace.Contains(workspace.Resolve(root)) {
		o.Workspace = root
	}
	if o.Load == nil {
		o.Load = setup.Load
	}
	loaded, err = o.Load(o.Options)
	return loaded, root, err
}

// origins returns those that get a code, each once.
func (o Options) origins(allowed []string) ([]string, error) {
	named, err := pages.ParseOrigins(o.Origins...)
	if err != nil {
		return nil, OriginsError{err}
	}
	if allowed, err = pages.ParseOrigins(allowed...); err != nil {
		return nil, fmt.Errorf("webmcp.allowed_origins: %w", err)
	}
	if len(named)+len(allowed) == 0 {
		return nil, OriginsError{errors.New("no page could pair; name its origin with --origin, or in webmcp.allowed_origins")}
	}
	return slices.Compact(slices.Sorted(slices.Values(append(named, allowed...)))), nil
}

func (o Options) invite(server *server, origins []string) error {
	var text strings.Builder
	for _, origin := range origins {
		text.WriteString("\n" + server.Invite(origin) + "\n")
	}
	return o.print(text.String())
}

func (o Options) print(text string) error {
	_, err := io.WriteString(o.Output, plain.Text(text)+"\n")
	return err
}

func lines(ctx context.Context, input io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer crash.Recover(ctx)
		for scanner := bufio.NewScanner(input); ctx.Err() == nil && scanner.Scan(); {
			send(ctx, lines, scanner.Text())
		}
	}()
	return lines
}

func send(ctx context.Context, to chan<- string, text string) {
	select {
	case to <- text:
	case <-ctx.Done():
	}
}
