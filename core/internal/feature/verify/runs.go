package verify

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/feature/changes"
	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/tools/run"
)

// maxRuns is how many runs are remembered.
const maxRuns = 8

// A suiteRun is one run of a command that may be a suite, by vtcode, the model
// or a subagent.
type suiteRun struct {
	// command starts in the workspace.
	command string
	own     bool
	// session is set once the run has outlived its call.
	session string
	started time.Time
	ended   bool
	// exitCode is nil if the run was cut short.
	exitCode *int
	output   string
	// startVersion and endVersion are those of the workspace.
	startVersion, endVersion changes.Version
	// actionsAtStart and actionsAtEnd are the values of [runs.actions].
	actionsAtStart, actionsAtEnd int
}

// runs are the latest of this process. They are safe for concurrent use.
type runs struct {
	mu   sync.Mutex
	list []*suiteRun
	// actions counts the calls that could have changed something, in the files or
	// around them, such as by installing a package. vtcode's own do not count.
	actions int
	// ownCommand is the one that vtcode is about to run.
	ownCommand string
}

func (r *runs) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func (r *runs) forget() { r.update(func() { r.list = nil }) }

func (r *runs) actionCount() (count int) {
	r.update(func() { count = r.actions })
	return count
}

// all returns the runs, the oldest first.
func (r *runs) all() (found []suiteRun) {
	r.update(func() {
		for _, one := range r.list {
			found = append(found, *one)
		}
	})
	return found
}

// of returns the runs of a command, the newest first.
func (r *runs) of(command string) []suiteRun {
	found := slices.DeleteFunc(r.all(), func(one suiteRun) bool { return one.command != command })
	slices.Reverse(found)
	return found
}

// Stage is the [runloop.Stage] that counts the calls which could change something.
func (v *Verifier) Stage(_ context.Context, call event.Call, effect event.Effect, next func() event.Result) event.Result {
	if effect.Class != event.Inspection && !event.IsCheckCall(call.ID) {
		v.runs.update(func() { v.runs.actions++ })
	}
	return next()
}

// Watch is the [run.Watcher] that follows each command which may be a suite.
func (v *Verifier) Watch(ctx context.Context, effect event.Effect) *run.Watch {
	typed := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(effect.Command), " 2>&1"))
	one := &suiteRun{command: v.commandIn(effect.Dir, typed), started: time.Now()}
	v.runs.update(func() { one.own = effect.Command == v.runs.ownCommand })
	if one.own {
		one.command = effect.Command
	}
	if mainSuite, _ := v.Suite(); !one.own && effect.Class != event.Verifier && one.command != mainSuite {
		return nil
	}

	ctx = context.WithoutCancel(ctx)
	one.startVersion = v.Changes.Version(ctx)
	v.runs.update(func() {
		one.actionsAtStart = v.runs.actions
		v.runs.list = append(v.runs.list[max(len(v.runs.list)+1-maxRuns, 0):], one)
	})
	var output proc.HeadAndTail
	return &run.Watch{
		Output:  &output,
		Session: func(id string) { v.runs.update(func() { one.session = id }) },
		Ended: func(exitCode *int) {
			version := v.Changes.Version(ctx)
			v.runs.update(func() {
				one.ended, one.exitCode, one.output = true, exitCode, output.String()
				one.endVersion, one.actionsAtEnd = version, v.runs.actions
			})
			v.noteDuration(one.command, time.Since(one.started), exitCode != nil)
		},
	}
}

// speaksFor reports whether a run that has ended was on the code of a version.
func (v *Verifier) speaksFor(one suiteRun, version changes.Version) bool {
	if one.actionsAtStart != one.actionsAtEnd {
		return false // another call may have changed a file, and put it back
	}
	during := slices.DeleteFunc(v.codeChanges(one.startVersion, one.endVersion), isLeftover)
	return one.exitCode != nil && len(during) == 0 && len(v.codeChanges(one.endVersion, version)) == 0
}

func (v *Verifier) codeChanges(from, to changes.Version) []event.FileChange {
	return v.files().codeAmong(v.Changes.Between(from, to))
}
