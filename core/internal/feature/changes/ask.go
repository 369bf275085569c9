package changes

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/policy"
)

// Review is the [runloop.Review] that has the user asked before a command plainly
// deletes something of which there is no copy.
func (t *Tracker) Review(ctx context.Context, at policy.Point, v policy.Verdict) policy.Verdict {
	call, ok := at.(policy.BeforeCall)
	if !ok || t.Unattended || v.Action > policy.Ask || call.Effect.Class == event.Inspection || !t.undoes() {
		return v
	}
	deletions := deletionsOf(call.Effect.Command, cmp.Or(call.Effect.Dir, string(t.Workspace)))
	if len(deletions) == 0 {
		return v
	}
	t.awaitFirstScan(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.takeInPending(ctx)
	var lost []string
	for _, d := range deletions {
		lost = append(lost, t.tree.lostBy(ctx, d)...)
	}
	if len(lost) == 0 {
		return v
	}
	slices.Sort(lost)
	reason := "it would delete what /rewind cannot bring back: " + nameSome(slices.Compact(lost))
	if v.Action == policy.Ask {
		reason = v.Reason + "; " + reason
	}
	v.Action, v.Reason, v.Grants = policy.Ask, reason, nil
	return v
}

// A deletion is a file or folder that a command would delete.
type deletion struct {
	path string
	// clean says that "git clean" does it, which spares what Git tracks. It takes the
	// ignored files or the others, as the last two say.
	clean, ignored, untracked bool
}

// deletionsOf returns what a command that starts in dir deletes in plain sight.
func deletionsOf(command, dir string) (deletions []deletion) {
	if command == "" {
		return nil
	}
	for _, part := range shell.Analyze(command, "").Parts {
		if part.Dir == "" && strings.Contains(command, "cd ") {
			continue
		}
		for _, words := range slices.Concat(part.Forms, part.Behind) {
			deletions = append(deletions, deletionsBy(words, within(dir, part.Dir))...)
		}
	}
	return deletions
}

func within(dir, path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func deletionsBy(words []string, dir string) (deletions []deletion) {
	if len(words) == 0 {
		return nil
	}
	var d deletion
	args := words[1:]
	switch filepath.Base(words[0]) {
	case "rm", "unlink", "shred":
	case "git":
		for len(args) > 2 && args[0] == "-C" {
			dir, args = within(dir, args[1]), args[2:]
		}
		if len(args) == 0 || args[0] != "clean" {
			return nil
		}
		d.clean, args = true, args[1:]
	default:
		return nil
	}
	letters, operands := splitFlags(args)
	if d.clean {
		if strings.Contains(letters, "n") || slices.Contains(args, "--dry-run") {
			return nil
		}
		d.ignored, d.untracked = strings.ContainsAny(letters, "xX"), !strings.Contains(letters, "X")
		if len(operands) == 0 {
			operands = []string{"."}
		}
	}
	for _, operand := range operands {
		matches, _ := filepath.Glob(within(dir, operand)) // a bad pattern may be a plain name
		for _, path := range append(matches, within(dir, operand)) {
			// The shell's * does not match a leading dot.
			if !strings.HasPrefix(filepath.Base(path), ".") || strings.HasPrefix(filepath.Base(operand), ".") {
				d.path = path
				deletions = append(deletions, d)
			}
		}
	}
	return deletions
}

// splitFlags returns the letters of a command's short flags, and its operands.
func splitFlags(args []string) (letters string, operands []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return letters, append(operands, args[i+1:]...)
		case arg == "-e" || arg == "--exclude":
			i++
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-"):
			letters += arg[1:]
		default:
			operands = append(operands, arg)
		}
	}
	return letters, operands
}

// lostBy names what a deletion would take that has no backup, and that the session did not make.
func (t *tree) lostBy(ctx context.Context, d deletion) (lost []string) {
	consider := func(dir string, e *entry) {
		if e.backup <= inGit || e.class == skipped || e.madeByCommand {
			return
		}
		path := join(dir, e.name)
		if d.clean {
			isIgnored := e.class == ignored || e.class == veiled
			if e.class >= repository || t.repoOf(path).tracks(ctx, path) || isIgnored && !d.ignored || !isIgnored && !d.untracked {
				return
			}
		}
		lost = append(lost, fmt.Sprintf("%s (%s)", t.Workspace.Show(path), e.backup.missing()))
	}
	// A path inside a folder that was not entered has no entry, and no backup.
	for path := d.path; t.Workspace.Contains(path); path = filepath.Dir(path) {
		e := t.find(path)
		switch {
		case e != nil && path == d.path:
			consider(filepath.Dir(path), e)
			e.each(path, consider)
		case e != nil && e.backup == notEntered && exists(d.path):
			consider(filepath.Dir(path), e)
		}
		if e != nil {
			break
		}
	}
	return lost
}
