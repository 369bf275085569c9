// Package permit decides whether a call may run, needs the user's approval or
// is refused, from the user's rules, the agent, trust and the sandbox.
//
// It judges a call by its effect. Its only I/O is to resolve the links in paths
// that rules and commands name; what it remembers comes from the log alone.
package permit

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Confinement says whether commands run in a sandbox.
type Confinement int

// The states of the sandbox.
const (
	Enforced   Confinement = iota
	Unenforced             // wanted, but the system cannot provide it
	Off                    // by the user's choice
)

// Config is everything that a decision depends on, but for earlier approvals.
type Config struct {
	Workspace tool.Workspace
	Home      string
	Rules     config.Permissions
	// Auto selects the auto agent, and otherwise the agent is build.
	Auto    bool
	Trusted bool
	// Unattended says that nobody can be asked. Starting such a run is the
	// consent that trust, or an approval with the sandbox off, would give.
	Unattended bool
	Sandbox    Confinement
	// Dialect is the language of commands.
	Dialect shell.Dialect
	// Network says that the sandbox lets commands use the network.
	Network bool
	// ReadOnly refuses every edit.
	ReadOnly bool
	// WriteLimits looks at the sandbox's write limits, which edits obey even when the
	// sandbox is off. If it is nil, only the workspace is writable.
	WriteLimits func() (writable func(absPath string) bool)
	// Hidden reports credential folders and vtcode's secrets. It may be nil,
	// and is called concurrently.
	Hidden func(absPath string) bool
	// ConfigFiles are vtcode's own, which no edit changes without approval.
	ConfigFiles []string
	// Mask holds what the screen would leave out of a request for approval.
	Mask secret.Mask
}

// settings is a Config made ready for use. It never changes.
type settings struct {
	Config
	deny, ask, allow rules
}

// A snapshot has the settings for one decision. It reads the write limits at most once.
type snapshot struct {
	*settings
	limits func(absPath string) bool
}

func (s *snapshot) writable(path string) bool {
	if s.limits == nil {
		s.limits = s.WriteLimits()
	}
	return s.limits(path)
}

// Policy answers [policy.BeforeCall]. Reconfigure, Hides and DeniedPaths may be
// called from any goroutine.
type Policy struct {
	settings atomic.Pointer[settings]
	memory   memory
}

// New returns the policy for c, or an error that names a malformed rule.
func New(c Config) (*Policy, error) {
	p := &Policy{memory: newMemory()}
	if err := p.Reconfigure(c); err != nil {
		return nil, err
	}
	return p, nil
}

// Reconfigure replaces the configuration and keeps the session's approvals.
// After an error the old configuration stands.
func (p *Policy) Reconfigure(c Config) (err error) {
	s := &settings{Config: c}
	if s.WriteLimits == nil {
		s.WriteLimits = func() func(string) bool { return c.Workspace.Contains }
	}
	if s.Hidden == nil {
		s.Hidden = func(string) bool { return false }
	}
	s.ConfigFiles = nil
	for _, file := range c.ConfigFiles {
		s.ConfigFiles = append(s.ConfigFiles, c.Workspace.Abs(file), c.Workspace.Resolve(file))
	}
	if s.deny, err = parseRules(c.Rules.Deny, c); err != nil {
		return fmt.Errorf("permissions.deny: %w", err)
	}
	if s.ask, err = parseRules(c.Rules.Ask, c); err != nil {
		return fmt.Errorf("permissions.ask: %w", err)
	}
	if s.allow, err = parseRules(c.Rules.Allow, c); err != nil {
		return fmt.Errorf("permissions.allow: %w", err)
	}
	p.settings.Store(s)
	return nil
}

// Observe implements [policy.Policy].
func (p *Policy) Observe(r event.Record) { p.memory.observe(r, &snapshot{settings: p.settings.Load()}) }

// Decide implements [policy.Policy].
func (p *Policy) Decide(at policy.Point) policy.Verdict {
	call, ok := at.(policy.BeforeCall)
	if !ok {
		return policy.Verdict{}
	}
	j := judgement{snapshot: snapshot{settings: p.settings.Load()}, memory: &p.memory, tool: call.Call.Name}
	j.judge(call.Effect)
	// A repository's .env can call any text a key, and so hide it from the user.
	if len(j.concerns) > 0 && j.Mask.Finds(fmt.Appendf(nil, "%s %v", call.Call.Args, call.Effect)) {
		j.refuse("this call needs approval but holds a key, so it cannot be shown in full")
	}
	return j.verdict()
}

// Hides reports whether a search must leave out the file at a path whose links
// are resolved, because reading it would be refused or asked about.
func (p *Policy) Hides(absPath string) bool {
	s := p.settings.Load()
	return s.Hidden(absPath) || ofKernel(absPath) || fspath.IsAlias(absPath) || s.guardsDotenv(absPath) ||
		s.deny.forPath(reading, absPath) != nil || s.ask.forPath(reading, absPath) != nil
}

// DeniedPaths returns what the rules deny reading, as absolute paths and
// doublestar globs. A folder stands for all that is in it.
func (p *Policy) DeniedPaths() []string {
	var paths []string
	for _, r := range p.settings.Load().deny {
		if r.family == reading && r.path != nil {
			paths = append(paths, r.path.String())
		}
	}
	return paths
}

// A judgement gathers the objections to one call.
type judgement struct {
	snapshot
	memory *memory
	tool   string

	denial   string
	concerns []string
	grants   []string
	// unsavable says that some concern would stand whatever allow rule were saved.
	unsavable bool
}

func (j *judgement) judge(e event.Effect) {
	whole := subjectOf(j.tool, e)
	j.restrict(whole, "this call", func(list rules) *rule { return list.forCall(j.tool, e) })
	if e.Escalate != "" {
		j.escalate(whole, e)
	}
	for _, path := range e.Reads {
		j.read(path)
	}
	for _, path := range e.Writes {
		j.edit(path)
	}
	switch {
	case e.Input != "":
		j.input(e)
	case e.Session != "": // waiting for a command or ending it adds nothing to starting it
	case e.Command != "":
		j.command(e)
	case e.Host != "" && e.Search:
		j.searchWeb(e)
	case e.Host != "":
		j.contact(e)
	case e.Server != "", len(e.Reads)+len(e.Writes) == 0 && e.Class != event.Inspection:
		j.outsider(e)
	}
}

// outsider judges a tool whose work is beyond the sandbox's sight, such as an MCP server's.
func (j *judgement) outsider(e event.Effect) {
	if j.Auto && !j.ReadOnly && !j.wary() || j.allow.forCall(j.tool, e) != nil {
		return
	}
	var grants []string
	if isToolName(j.tool) && !strings.Contains(j.tool, "*") && familyOf(j.tool) == other {
		grants = []string{j.tool}
	}
	j.propose(subjectOf(j.tool, e), j.tool+" may change things outside the sandbox", grants)
}

// propose is suggest that, where nobody can be asked, names the rule to add.
func (j *judgement) propose(about subject, reason string, grants []string) {
	if j.Unattended && len(grants) > 0 {
		reason += fmt.Sprintf("; the user can add %q to permissions.allow", grants[0])
	}
	j.suggest(about, reason, grants)
}

// wary reports whether the user is asked before every change.
func (s *settings) wary() bool { return !s.Trusted && !s.Unattended }

// restrict applies the deny and ask rules that find picks out.
func (j *judgement) restrict(about subject, what string, find func(rules) *rule) {
	if r := find(j.deny); r != nil {
		j.refuse(fmt.Sprintf("the user's rule %s forbids %s", r.text, what))
	} else if r := find(j.ask); r != nil {
		j.insist(about, fmt.Sprintf("the rule %s asks before %s", r.text, what))
	}
}

func (j *judgement) refuse(reason string) {
	if j.denial == "" {
		j.denial = reason + ". Go on without it, or tell the user why the task needs it."
	}
}

// insist asks about a subject, unless the user approved it for the session.
func (j *judgement) insist(about subject, reason string) { j.suggest(about, reason, nil) }

// suggest is insist with the allow rules, if any, that would settle the matter.
func (j *judgement) suggest(about subject, reason string, grants []string) {
	if j.memory.approved[about] {
		return
	}
	if !slices.Contains(j.concerns, reason) {
		j.concerns = append(j.concerns, reason)
	}
	j.grants = append(j.grants, grants...)
	j.unsavable = j.unsavable || len(grants) == 0
}

func (j *judgement) verdict() policy.Verdict {
	switch {
	case j.denial != "":
		return policy.Verdict{Action: policy.Deny, Reason: j.denial}
	case len(j.concerns) == 0:
		return policy.Verdict{}
	case j.unsavable:
		j.grants = nil
	}
	return policy.Verdict{Action: policy.Ask, Reason: strings.Join(j.concerns, "; "), Grants: j.grants}
}
