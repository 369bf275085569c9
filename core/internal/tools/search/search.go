// Package search provides code_search, which finds text in the names and
// contents of files.
package search

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	defaultResults = 50
	defaultNames   = 200
	// maxResults is more than the output has room for.
	maxResults = 4000
)

// Config is what the tool needs to know about its session.
type Config struct {
	Workspace tool.Workspace
	// Window is the model's context window in tokens, or 0 if it is unknown.
	Window int
	Mask   secret.Mask
	// Hidden, if set, reports the files and folders that must be neither
	// searched nor named. It is called from several goroutines at once.
	Hidden func(absPath string) bool
	// Navigator, if set, finds definitions and references.
	Navigator Navigator
}

// New returns the code_search tool, which asks for its config at each call.
func New(config func() Config) tool.Tool { return codeSearch{config} }

type codeSearch struct{ config func() Config }

func (codeSearch) Spec() event.ToolSpec { return prompts.Tool("code_search") }

type searchArgs struct {
	Query      string `json:"query" alias:"pattern"`
	Path       string `json:"path" alias:"file_path,dir,directory"`
	Glob       string `json:"glob" alias:"include"`
	Regex      bool   `json:"regex" alias:"is_regex"`
	MaxResults int    `json:"max_results" alias:"limit,head_limit"`
	Find       string `json:"find"`
	Line       int    `json:"line"`
	Context    int    `json:"context" alias:"context_lines,-C"`
	// These are other agents' ways to ask for context.
	Before int `json:"before" alias:"-B"`
	After  int `json:"after" alias:"-A"`
}

func (c codeSearch) Prepare(raw json.RawMessage) (tool.Action, error) {
	return tool.WithArgs(raw, searchArgs{}, c.prepare)
}

func (c codeSearch) prepare(args searchArgs) (tool.Action, error) {
	s := &search{Config: c.config()}
	title, results := "List files "+textfile.Clip(args.Glob, 0, 80), defaultNames
	if args.Query != "" {
		var err error
		if s.query, err = compile(args.Query, args.Regex); err != nil {
			return tool.Action{}, err
		}
		title, results = fmt.Sprintf("Search %.80q", args.Query), defaultResults
	}
	if args.MaxResults <= 0 {
		args.MaxResults = results
	}
	s.before = min(max(args.Context, args.Before, 0), maxContext)
	s.after = min(max(args.Context, args.After, 0), maxContext)
	if s.Hidden == nil {
		s.Hidden = func(string) bool { return false }
	}
	s.root = s.Workspace.Resolve(textfile.Lookalike(s.Workspace.Abs(args.Path)))
	s.found.limit = min(args.MaxResults, maxResults)
	s.glob, s.exclude = strings.CutPrefix(args.Glob, "!")
	if !doublestar.ValidatePattern(s.glob) {
		return tool.Action{}, fmt.Errorf(`the argument "glob" is malformed: close each [ and { in %.80q`, args.Glob)
	}
	title = strings.TrimSpace(title)
	if s.root != string(s.Workspace) {
		title += " in " + s.Workspace.Show(s.root)
	}
	run := s.run
	switch {
	case args.Find == "" || s.query == nil:
	case args.Find == "definition" || args.Find == "references":
		run = symbolSearch{s, args.Query, args.Line, args.Find == "references"}.run
	default:
		return tool.Action{}, fmt.Errorf(`the argument "find" must be definition or references, not %.60q`, args.Find)
	}
	return tool.Action{
		Effect: event.Effect{Class: event.Inspection, Title: title, Reads: []string{s.root}, Search: true},
		Run:    run,
	}, nil
}

// A search is one call of the tool.
type search struct {
	Config
	// query is nil where files are only listed.
	query   *query
	root    string
	glob    string
	exclude bool
	// before and after are how many lines of context a match has.
	before, after int

	buffers sync.Pool
	found   findings
}

func (s *search) run(ctx context.Context, _ func(string)) event.Result {
	err := s.walk(ctx)
	switch {
	case ctx.Err() != nil:
		return event.Result{Status: event.StatusCancelled, Output: "The search was cancelled."}
	case err != nil:
		return tool.Failure(fmt.Errorf("%s: %w", s.Workspace.Show(s.root), textfile.Cause(err)))
	}
	return s.result()
}

func (s *search) walk(ctx context.Context) error {
	if s.Hidden(s.root) {
		return errors.New("it is closed to searches; try read_file, which can ask the user")
	}
	info, err := os.Lstat(s.root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New(`there is no such file or folder; leave "path" out to search the workspace`)
	case err != nil:
		return err
	case !info.IsDir():
		if err := textfile.Regular(info.Mode()); err != nil {
			return err
		}
		if s.query == nil {
			s.found.addName(s.show(s.root))
			return nil
		}
		return s.scan(ctx, s.root)
	}
	unreadable, err := ignore.Walk(ctx, s.Workspace, s.root, func(path string, entry fs.DirEntry) bool {
		if entry.IsDir() {
			return !s.Hidden(path)
		}
		if s.selects(path, entry.Name()) && !s.Hidden(path) {
			s.visit(ctx, path, entry)
		}
		return false
	})
	s.found.unreadable.Add(int64(len(unreadable)))
	return err
}

func (s *search) visit(ctx context.Context, path string, entry fs.DirEntry) {
	if s.query == nil {
		s.found.addName(s.show(path))
		return
	}
	name := entry.Name()
	if s.query.hasSlash {
		name = s.show(path)
	}
	if s.query.matchesName(name) || s.query.matchesName(textfile.PlainName(name)) {
		s.found.addName(s.show(path))
	}
	if entry.Type().IsRegular() && s.scan(ctx, path) != nil {
		s.found.unreadable.Add(1)
	}
}

// selects applies the glob. One with a slash may start at the workspace or at
// the folder being searched, since models write both.
func (s *search) selects(path, name string) bool {
	matches := func(name string) bool { return doublestar.MatchUnvalidated(strings.TrimPrefix(s.glob, "./"), name) }
	switch {
	case s.glob == "":
		return true
	case !strings.Contains(s.glob, "/"):
		return matches(name) != s.exclude
	}
	below := strings.TrimPrefix(filepath.ToSlash(path[len(s.root):]), "/")
	return (matches(below) || matches(s.show(path)) || matches(filepath.ToSlash(path))) != s.exclude
}

// show is [tool.Workspace.Show] for a clean path, at a fraction of the cost.
func (s *search) show(path string) string {
	if !s.Workspace.Contains(path) {
		return path
	}
	return strings.TrimPrefix(filepath.ToSlash(path[len(s.Workspace):]), "/")
}
