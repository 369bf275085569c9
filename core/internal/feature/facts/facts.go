// Package facts tells the model at the start what it would otherwise spend its first
// calls on: the date, the branch, the top of the tree and what is uncommitted.
//
// The facts go with the user's message, as the system prompt is cached and must not change.
package facts

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/filetools"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
	"github.com/vtcode-go/vtcode/core/policy"
)

const (
	startRule, statusRule = "starting_facts", "uncommitted"
	maxNames, maxChanges  = 60, 20
)

type teller struct {
	host *feature.Host
	// told is the facts that the conversation holds.
	told  string
	marks event.Marks[string]
	// status is what Git said, from when it has answered until a request takes it.
	status atomic.Pointer[string]
}

// Feature adds the facts to the first message, and again when the date or the branch has changed.
func Feature(h *feature.Host) (feature.Feature, error) {
	t := &teller{host: h}
	return feature.Feature{Policies: []policy.Policy{feature.Watch(t)}, BeforeTurn: t.addFacts, Check: t.addStatus}, nil
}

func (t *teller) Observe(r event.Record) {
	t.marks.Observe(r, &t.told)
	switch r := r.(type) {
	case event.Notice:
		if r.Rule == startRule {
			t.told = r.Text
		}
	case event.ContextReset:
		t.told = ""
	case event.Compacted:
		if len(r.Opening) > 0 {
			t.told = ""
		}
	}
}

// addFacts puts after the message all that is known without starting a program.
func (t *teller) addFacts(ctx context.Context, opening []event.Record) []event.Record {
	env := t.host.Env()
	hasMessage := slices.ContainsFunc(opening, func(r event.Record) bool {
		_, isMessage := r.(event.UserMessage)
		return isMessage
	})
	if !hasMessage || !env.Config.Settings.Context.StartingFacts {
		return opening
	}
	text := prompts.Text("facts_date", time.Now().Format(time.DateOnly)) + "\n"
	branch := branchOf(env.Sources.Workspace)
	if branch != "" {
		text += prompts.Text("facts_branch", branch) + "\n"
	}
	if strings.HasPrefix(t.told, text) {
		return opening
	}
	if branch != "" {
		t.host.GoSoon(t.askGit)
	}
	return append(slices.Clip(opening), event.Notice{Rule: startRule, Text: text + t.tree(ctx), Advice: true})
}

// branchOf returns the branch or commit that is checked out, or "" outside a repository.
func branchOf(workspace string) string {
	root := git.Root(workspace)
	if !git.IsRoot(root) {
		return ""
	}
	gitDir, _ := ignore.GitDirs(root)
	data, _ := smallfile.Read(filepath.Join(gitDir, "HEAD"))
	head := strings.TrimSpace(string(data))
	switch branch, onBranch := strings.CutPrefix(head, "ref: refs/heads/"); {
	case onBranch && branch != ".invalid": // which stands in where references are kept in a table
		return quoted(fmt.Sprintf("%.200s", branch))
	case head != "" && strings.Trim(head, "0123456789abcdef") == "":
		return prompts.Text("facts_detached", head)
	}
	return prompts.Text("facts_unknown")
}

func (t *teller) tree(ctx context.Context) string {
	env := t.host.Env()
	files := filetools.Config(env)
	files.Hidden = t.host.Hides
	names, err := files.List(ctx, env.Sources.Workspace)
	if err != nil {
		return ""
	}
	// Folders come first, since they say the most and a long list is cut.
	var folders, others []string
	for _, name := range names {
		if strings.HasSuffix(name, "/") {
			folders = append(folders, name)
		} else {
			others = append(others, name)
		}
	}
	text := prompts.Text("facts_tree", some(slices.Concat(folders, others), maxNames))
	if found := toolchain.Named(names); len(found) > 0 {
		text += "\n" + prompts.Text("facts_toolchains", strings.Join(found, ", "))
	}
	return text
}

// askGit finds what is uncommitted, which can take long in a large repository.
func (t *teller) askGit() {
	h := t.host
	out, err := h.GitScript(h.Context(), "git -c color.status=false -c status.relativePaths=true status --short --no-branch --no-renames -- . 2>/dev/null")
	if err != nil {
		return // the model can still ask
	}
	var changes []string
	for line := range strings.Lines(out) {
		state, path, _ := strings.Cut(strings.TrimSpace(line), " ")
		if path = strings.Trim(path, ` "`); !h.Hides(h.Env().Workspace().Abs(path)) {
			changes = append(changes, state+" "+path)
		}
	}
	t.status.Store(new(prompts.Text("facts_uncommitted", some(changes, maxChanges))))
}

// addStatus has the next request carry Git's answer, and never waits for it.
func (t *teller) addStatus(_ context.Context, at policy.Point, v policy.Verdict) policy.Verdict {
	if _, ok := at.(policy.BeforeRequest); !ok {
		return v
	}
	if status := t.status.Swap(nil); status != nil {
		v.Records = append(slices.Clip(v.Records), event.Notice{Rule: statusRule, Text: *status, Advice: true})
	}
	return v
}

// some lists the first items, and counts the rest.
func some(items []string, most int) string {
	if len(items) == 0 {
		return prompts.Text("facts_nothing")
	}
	text := quoted(strings.Join(items[:min(len(items), most)], ", "))
	if len(items) > most {
		text += fmt.Sprintf(" and %d more", len(items)-most)
	}
	return text
}

// quoted keeps a name that a repository chose from closing the notice's tag.
func quoted(name string) string { return strings.ReplaceAll(name, "<", "&lt;") }
