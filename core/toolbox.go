package core

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/tools/files"
	"github.com/vtcode-go/vtcode/core/internal/tools/run"
	"github.com/vtcode-go/vtcode/core/internal/tools/search"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/spool"
	"github.com/vtcode-go/vtcode/core/tool"
)

// maxOutput is the most bytes that a tool with no limit of its own gives the model.
const maxOutput = 48_000

// A toolbox holds a session's tools in a fixed order. Any of them can be called,
// but a model is told only of those on offer.
type toolbox struct {
	entries []toolEntry
	// late returns the specs of tools that come and go, to offer after the rest.
	late     func(choices) []event.ToolSpec
	commands *run.Commands
	files    *files.Tools
	// spools is for the loop's goroutine, and fitted for any.
	spools spool.Folder
	fitted atomic.Pointer[fit]
	// committing is told what an edit is about to write.
	committing func(contents map[string]string)
}

// A fit is what the tools take from the choices. Calls may be running when it
// is replaced, so it never changes.
type fit struct {
	files.Config
	commands run.Limits
	spools   spool.Folder
	holdsKey func(envEntry string) bool
}

type toolEntry struct {
	tool.Tool
	offered func(choices) bool
}

func always(choices) bool { return true }

func newToolbox(c choices, r *rig, spoolDir string) *toolbox {
	t := &toolbox{spools: spool.Folder{Path: spoolDir}}
	t.follow(c)
	now := t.fitted.Load
	t.commands = run.New(run.Config{
		Workspace: now().Workspace, Launcher: keyless{r.launcher, now}, Unconfined: keyless{r.launcher.Host, now}, Denied: r.launcher.Explain,
		Env: c.Options.Env, SpoolDir: spoolDir, Mask: secret.Following(func() secret.Mask { return now().Mask }),
		Limits: func() run.Limits { return now().commands },
	})
	t.files = files.New(func() files.Config {
		config := now().Config
		config.Committing = t.committing
		return config
	})
	t.add(always, t.commands.Tools()...)
	t.add(always, t.files.Read, search.New(func() search.Config {
		f := now()
		return search.Config{Workspace: f.Workspace, Window: f.Window, Mask: f.Mask, Hidden: r.permit.Hides}
	}))
	for _, editor := range []tool.Tool{t.files.Patch, t.files.Edit, t.files.Write} {
		t.add(func(c choices) bool {
			return !c.readOnly() && slices.Contains(t.editors(c.model.Info()), editor.Spec().Name)
		}, editor)
	}
	return t
}

// follow fits later calls to the choices' model, settings and keys.
func (t *toolbox) follow(c choices) {
	config, settings := c.fileConfig(), c.Config.Settings
	t.spools.Keys = config.Mask.Keys()
	t.fitted.Store(&fit{Config: config, spools: t.spools, holdsKey: c.keyFinder(), commands: run.Limits{
		Confined: settings.Sandbox.Mode != sandboxOff, Threshold: settings.Context.Dynamic.ToolOutputThreshold, Window: config.Window,
		MaxWait: time.Duration(settings.Timeouts.LongRunningCommandCeilingSeconds) * time.Second,
	}})
}

func (c choices) fileConfig() files.Config {
	info := c.model.Info()
	return files.Config{Workspace: tool.Workspace(c.Sources.Workspace), Images: info.Images, Window: info.Window, Mask: secret.NewMask(c.knownKeys()...)}
}

// keyless starts commands without the keys that are known at that moment.
type keyless struct {
	proc.Launcher
	now func() *fit
}

func (k keyless) Launch(spec proc.Spec) (proc.Child, error) {
	spec.Env = slices.DeleteFunc(slices.Clone(spec.Env), k.now().holdsKey)
	return k.Launcher.Launch(spec)
}

// add registers tools, to be offered while offered holds.
func (t *toolbox) add(offered func(choices) bool, tools ...tool.Tool) {
	for _, added := range tools {
		t.entries = append(t.entries, toolEntry{added, offered})
	}
}

func (t *toolbox) all() (tools []tool.Tool) {
	for _, e := range t.entries {
		tools = append(tools, e.Tool)
	}
	return tools
}

func (t *toolbox) offer(c choices) (specs []event.ToolSpec) {
	for _, e := range t.entries {
		if e.offered(c) {
			specs = append(specs, e.Spec())
		}
	}
	if t.late != nil {
		specs = append(specs, t.late(c)...)
	}
	return specs
}

// editors names the form of editing that the model was trained on.
func (t *toolbox) editors(info llm.Info) []string {
	if info.Patches {
		return []string{"apply_patch"}
	}
	return []string{"edit_file", "write_file"}
}

// bound is the stage that spools output which its tool left too long.
func (t *toolbox) bound(_ context.Context, _ event.Call, _ event.Effect, run func() event.Result) event.Result {
	result, f := run(), t.fitted.Load()
	if limit := min(maxOutput, max(f.Window, 8192)); result.Process == nil && len(result.Output) > limit {
		preview := f.spools.Bound(result.Output, limit)
		result.Header, result.Output = strings.TrimSpace(result.Header+"\n"+preview.Header()), preview.Text
	}
	return result
}
