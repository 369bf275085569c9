package jail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/internal/system/proxy"
)

// keepRetired is how many replaced helpers stay on with no command running, for
// the sake of what their commands left in the background.
const keepRetired = 3

// A Jail launches commands under a plan that may change from one to the next.
// It is not safe for concurrent use, but its children are.
type Jail struct {
	Method
	// Lines say what the method enforces, and why no better one is in force.
	Lines []string

	supervisor *supervisor
	stop       context.CancelFunc

	current *helper
	plan    Plan   // what current enforces
	tops    []Rule // the writable folders that it started with
	retired []*helper
}

// Open starts a helper with the best method that works on this system.
func Open(plan Plan, owner Owner) (*Jail, error) {
	if !mainCalled.Load() {
		return nil, errors.New("this program must call sandbox.Main at the top of main")
	}
	var failures []string
	for _, method := range methods() {
		if plan.Overlay != nil && !method.Mounts {
			failures = append(failures, method.Name+": it cannot mount an overlay")
			continue
		}
		j := &Jail{Method: method}
		if err := j.enforce(plan); err != nil {
			failures = append(failures, fmt.Sprintf("%s: %v", method.Name, err))
			continue
		}
		ctx, stop := context.WithCancel(context.Background())
		j.supervisor, j.stop = newSupervisor(ctx, owner), stop
		j.Lines = method.describe(plan, j.current.syscalls != nil)
		for _, failure := range failures {
			j.Lines = append(j.Lines, "unavailable: "+failure)
		}
		return j, nil
	}
	if failures == nil {
		return nil, errors.New("only Linux and macOS have one")
	}
	return nil, errors.New(strings.Join(failures, "; "))
}

// enforce sees to it that the current helper is alive and follows the plan.
func (j *Jail) enforce(plan Plan) (err error) {
	if j.adapt != nil {
		if plan, err = j.adapt(plan); err != nil {
			return err
		}
	}
	tops := plan.writableTops()
	if j.current == nil || !j.serves(tops) || !plan.equal(j.plan) && (!j.remounts || j.current.update(plan) != nil) {
		j.retire()
		if j.current, err = j.start(plan); err != nil {
			return err
		}
		j.tops = tops
	}
	j.plan = plan
	return nil
}

// serves reports whether the current helper will do for these writable folders. A
// new one has a new loopback, so more folders wait until no server could be cut off.
func (j *Jail) serves(tops []Rule) bool {
	if slices.Equal(tops, j.tops) {
		return true
	}
	narrower := slices.ContainsFunc(j.tops, func(top Rule) bool { return !slices.Contains(tops, top) })
	return j.remounts && !narrower && (j.current.running.Load() > 0 || j.current.stillLingers())
}

func (j *Jail) retire() {
	if j.current == nil {
		return
	}
	j.retired, j.current = append(j.retired, j.current), nil
	for i := len(j.retired) - keepRetired - 1; i >= 0; i-- {
		if h := j.retired[i]; h.running.Load() == 0 {
			h.close()
			j.retired = slices.Delete(j.retired, i, i+1)
		}
	}
}

// Launch starts a program under the plan, replacing a helper that has died.
// The exception is a jail with an overlay, which a new helper might show without
// what was written to it. That keeps its first helper and plan.
func (j *Jail) Launch(plan Plan, spec proc.Spec) (proc.Child, error) {
	if j.plan.Overlay != nil {
		return j.run(spec)
	}
	child, err := j.launch(plan, spec)
	if errors.Is(err, errUnreached) {
		j.retire()
		child, err = j.launch(plan, spec)
	}
	return child, err
}

func (j *Jail) launch(plan Plan, spec proc.Spec) (proc.Child, error) {
	if err := j.enforce(plan); err != nil {
		return nil, fmt.Errorf("restart the sandbox: %w", err)
	}
	if j.plan.Temp != plan.Temp {
		isTemp := func(entry string) bool { return strings.HasPrefix(entry, "TMPDIR=") }
		spec.Env = append(slices.DeleteFunc(slices.Clone(spec.Env), isTemp), "TMPDIR="+j.plan.Temp)
	}
	return j.run(spec)
}

// run has the current helper start a program, which is told of the proxy.
func (j *Jail) run(spec proc.Spec) (proc.Child, error) {
	address, err := j.supervisor.attach(j.current, j.Method, j.plan)
	if err != nil {
		return nil, err
	}
	if address.IsValid() {
		spec.Env = proxy.Variables(spec.Env, address)
	}
	return j.current.launch(spec)
}

// Ports returns those on which commands listen, in order. Unlike the other
// methods, it is safe for concurrent use.
func (j *Jail) Ports() []Port {
	return slices.SortedFunc(slices.Values(j.supervisor.ports()), func(a, b Port) int { return cmp.Compare(a.Inside, b.Inside) })
}

// OpenFolder opens a folder as commands see it.
func (j *Jail) OpenFolder(path string) (*os.Root, error) { return j.current.openFolder(path) }

// Lingered reports whether anything that an ended command left behind has been
// running since the last call, and whether anything still is.
func (j *Jail) Lingered() (was, is bool) {
	for _, h := range append(slices.Clip(j.retired), j.current) {
		if h != nil && h.lingers.Swap(false) {
			was, is = true, h.stillLingers() || is
		}
	}
	return was, is
}

// Close kills everything in the jail and waits for the helpers to end.
func (j *Jail) Close() {
	j.retire()
	for _, h := range j.retired {
		h.close()
	}
	j.retired = nil
	j.stop()
}
