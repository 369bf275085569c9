// Package langserver has the language servers that the user has installed tell the
// model which errors an edit has caused, and where a symbol is defined and used.
package langserver

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/feature/filetools"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

const maxShown, maxMessage = 20, 300

// editWait is how long an edit's result waits for its errors.
var editWait = time.Second

// A pool holds the servers of a session.
type pool struct {
	host *feature.Host
	ctx  context.Context

	mu sync.Mutex
	// servers has nil for a program that is not installed.
	servers map[string]*server
	// editing has the calls that the servers follow themselves.
	editing map[string]bool
}

// Feature starts a server when the model first reads or edits a file in its language.
func Feature(h *feature.Host) (feature.Feature, error) {
	ctx, stop := context.WithCancel(h.Context())
	p := &pool{host: h, ctx: ctx, servers: map[string]*server{}, editing: map[string]bool{}}
	if files, ok := feature.Find[*filetools.Tools](h); ok {
		files.Navigator = p.navigate
	}
	return feature.Feature{AroundCall: p.aroundCall, OnRecord: p.onRecord, Close: func() error { stop(); return nil }}, nil
}

// serverFor returns the server for a file, which it starts if need be, or nil.
func (p *pool) serverFor(path string) *server {
	h, env := p.host, p.host.Env()
	settings := env.Config.Settings.LanguageServers
	if !settings.Enabled || !env.Workspace().Contains(path) || h.Hides(path) {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, program := range programs(settings.Servers) {
		if !program.handles(path) {
			continue
		}
		key := strings.Join(program.Command, " ")
		s, looked := p.servers[key]
		if !looked {
			// A server runs the project's own build scripts and plug-ins.
			if file := program.find(env.Options.Getenv("PATH")); file != "" && (env.Trusted() || h.Launcher.Report().Enforced) {
				s = startServer(p.ctx, h, program, file)
			}
			p.servers[key] = s
		}
		if s != nil {
			return s
		}
	}
	return nil
}

func (p *pool) running() (servers []*server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(p.servers)) {
		if s := p.servers[key]; s != nil {
			servers = append(servers, s)
		}
	}
	return servers
}

func (p *pool) aroundCall(ctx context.Context, call event.Call, effect event.Effect, run func() event.Result) event.Result {
	var result event.Result
	if len(effect.Writes) > 0 {
		result = p.edit(ctx, call.ID, effect.Writes, run)
	} else {
		result = run()
		p.warmUp(result.Seen)
	}
	if event.IsCheckCall(call.ID) {
		return result
	}
	if report := p.report(); report != "" {
		result.Output = strings.TrimRight(result.Output, "\n") + "\n" + report
	}
	return result
}

// warmUp has files that the model has read checked while it thinks, so that an edit need not wait for that.
func (p *pool) warmUp(read []event.FileVersion) {
	if p.host.Env().ReadOnly() {
		return
	}
	for _, file := range read {
		if s := p.serverFor(file.Path); s != nil && len(s.queue) == 0 {
			contents := map[string]*string{file.Path: readText(file.Path)}
			s.enqueue(func(ctx context.Context) error { return s.catchUp(ctx, contents) })
		}
	}
}

// edit runs a call that writes files, and gives their servers a moment to check them.
func (p *pool) edit(ctx context.Context, callID string, paths []string, run func() event.Result) event.Result {
	changes := map[*server][]change{}
	for _, path := range paths {
		if s := p.serverFor(path); s != nil {
			changes[s] = append(changes[s], change{path: path, before: readText(path)})
			p.mu.Lock()
			p.editing[callID] = true
			p.mu.Unlock()
		}
	}
	result := run()
	if result.Failed() {
		return result
	}
	checked := map[*server]<-chan struct{}{}
	for s, files := range changes {
		for i := range files {
			files[i].after = readText(files[i].path)
		}
		checked[s] = s.check(files)
	}
	ctx, cancel := context.WithTimeout(ctx, editWait)
	defer cancel()
	for s, done := range checked {
		s.await(ctx, done)
	}
	return result
}

// onRecord tells the servers of the changes that they have not been shown.
func (p *pool) onRecord(r event.Record) {
	changed, ok := r.(event.FilesChanged)
	if !ok {
		return
	}
	p.mu.Lock()
	followed := p.editing[changed.CallID]
	delete(p.editing, changed.CallID)
	p.mu.Unlock()
	kinds := map[event.ChangeKind]int{event.FileAdded: fileCreated, event.FileUpdated: fileChanged, event.FileDeleted: fileDeleted}
	for _, s := range p.running() {
		var events []fileEvent
		for _, c := range changed.Changes {
			if !followed || !s.handles(c.Path) {
				events = append(events, fileEvent{fspath.ToURI(p.host.Env().Workspace().Abs(c.Path)), kinds[c.Kind]})
			}
		}
		if events != nil {
			s.changedOnDisk(events)
		}
	}
}

// report returns the errors that the model has yet to hear of, or "".
func (p *pool) report() string {
	env := p.host.Env()
	var lines []string
	for _, s := range p.running() {
		for _, e := range s.news() {
			if env.Workspace().Contains(e.path) && !p.host.Hides(e.path) {
				message := textfile.Clip(strings.Join(strings.Fields(env.Mask.Hide(e.message)), " "), 0, maxMessage)
				lines = append(lines, fmt.Sprintf("%s:%d: %s", env.Workspace().Show(e.path), e.line, message))
			}
		}
	}
	if len(lines) == 0 {
		return ""
	}
	if more := len(lines) - maxShown; more > 0 {
		lines = append(lines[:maxShown], fmt.Sprintf("[%d more not shown]", more))
	}
	return prompts.Text("new_errors", strings.Join(lines, "\n"))
}
