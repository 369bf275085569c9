package permit

import (
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
)

// escalate judges the wish to run a command outside the sandbox.
func (j *judgement) escalate(about subject, e event.Effect) {
	r := j.analyze(e, about)
	for _, part := range r.Parts {
		for _, words := range slices.Concat(part.Forms, part.Behind) {
			j.restrict(about, "leaving the sandbox", func(list rules) *rule { return list.forWords(leaving, words) })
		}
	}
	if allowed, grants := j.allowsLeaving(r); !allowed {
		j.propose(about, "the model wants to run this outside the sandbox: "+e.Escalate, grants)
	}
}

// allowsLeaving reports whether rules let every part of a run out. If not, it
// returns the rules that would, where there are some. Even a part that only reads
// needs one, since outside nothing is hidden.
func (j *judgement) allowsLeaving(r run) (allowed bool, grants []string) {
	if r.Opaque || len(r.writes) > 0 {
		return false, nil
	}
	for _, part := range r.Parts {
		covered := func(words []string) bool { return j.allowsWords(leaving, words) }
		switch prefix := leavingPrefix(part); {
		case isGit(part) && j.Workspace.Resolve(r.dir) != j.Workspace.Resolve("."):
			return false, nil // the config of any other repository is the model's to write
		case slices.ContainsFunc(part.Forms, covered):
			allowed = true
		case onlyTrimsOutput(part):
		case prefix == nil:
			return false, nil
		default:
			if grant := leaveRule + "(" + strings.Join(prefix, " ") + " *)"; !slices.Contains(grants, grant) {
				grants = append(grants, grant)
			}
		}
	}
	return allowed && grants == nil, grants
}

// leavingPrefix returns the start of a part that the user may want to let out from
// now on, or nil. A container client is of no use in the sandbox, whatever its task.
func leavingPrefix(part shell.Part) []string {
	if words := part.Forms[len(part.Forms)-1]; len(words) > 0 && slices.Contains([]string{"docker", "docker-compose", "podman"}, words[0]) {
		return words[:1]
	}
	return part.Prefix
}

// onlyTrimsOutput reports whether a part is a head or a tail that names no file.
func onlyTrimsOutput(part shell.Part) bool {
	words := part.Forms[0]
	return len(words) > 0 && (words[0] == "head" || words[0] == "tail") &&
		strings.Trim(strings.Join(words[1:], ""), "-nc0123456789") == ""
}

// LetsOut reports whether any of the allow rules is about leaving the sandbox.
func LetsOut(allow []string) bool {
	return slices.ContainsFunc(allow, func(rule string) bool { return strings.HasPrefix(strings.TrimSpace(rule), leaveRule+"(") })
}
