// Package jail runs commands under a [Plan], with whichever mechanism the
// system offers. It knows nothing of workspaces, caches or Git.
//
// Confining a process is slow and starting a child is not, so the program runs
// itself again, once, as a confined server that starts every command. On Linux
// a keeper stands between the two: it confines the server, reaps orphans and
// keeps the mounts up to date. Keeper and server together are the helper.
package jail

import (
	"fmt"
	"os"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

// Access is what commands may do with a file or folder.
type Access int

// The kinds of access, from least to most.
const (
	Hide Access = iota
	Read
	// Scratch is Write, for a temp folder, which a method may swap for another.
	Scratch
	Write
)

// Writable reports whether the access lets commands create and change files.
func (a Access) Writable() bool { return a >= Scratch }

// A Rule gives the access to a path and, unless a deeper rule differs, to all
// below it. Nor can a command rename or remove the path itself.
type Rule struct {
	Path   string
	Access Access
	// StandIn, if set, is a file that mounts show in the place of a hidden one.
	StandIn string
	dir     bool
	// stamp tells the file from a later one of the same name, which a mount or
	// grant made for this one does not cover.
	stamp uint64
}

// NewRule returns the rule for a path whose folder is free of links. It reports
// false if the path is itself a link or does not exist.
func NewRule(path string, access Access) (Rule, bool) {
	mode, stamp, err := identify(path)
	return Rule{path, access, "", mode.IsDir(), stamp}, err == nil && mode&os.ModeSymlink == 0
}

const ruleFormat = "%q %d %q %t %d"

// MarshalText quotes the path, as JSON would damage one that is not UTF-8.
func (r Rule) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, ruleFormat, r.Path, r.Access, r.StandIn, r.dir, r.stamp), nil
}

// UnmarshalText reverses MarshalText.
func (r *Rule) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), ruleFormat, &r.Path, &r.Access, &r.StandIn, &r.dir, &r.stamp)
	return err
}

// A Plan is what to enforce. Whatever no rule covers can only be read.
type Plan struct {
	// Rules are sorted by path, so that a folder comes before its contents.
	Rules []Rule
	// Network opens the host's network. Without it, the way out is the owner's proxy.
	Network bool
	// Publish opens on the host's loopback the ports that commands listen on.
	Publish bool `json:"-"`
	// AllowsPort says which of the host's loopback ports commands may use, for a
	// method that cannot ask the owner at each connection. That closes the others.
	AllowsPort  func(port uint16) bool `json:"-"`
	closedPorts []uint16
	// Temp is the commands' temp folder.
	Temp string `json:"-"`
	// Vital are the folders that the caller cannot restore after a command. A
	// method that cannot protect them is not used.
	Vital []string `json:"-"`
	// Overlay, if set, is mounted for the writable rule that has its path.
	Overlay *Overlay
}

// An Overlay shows a folder at its own path, and keeps what is written there
// apart from it. The paths are bytes, as JSON would damage one that is not UTF-8.
type Overlay struct {
	Path []byte
	// Layers is an empty folder for what is written. Where its file system cannot
	// be an overlay's upper layer, memory is used instead.
	Layers []byte
}

// covers reports whether o is set, and is the way to enforce the rule.
func (o *Overlay) covers(rule Rule) bool { return o != nil && string(o.Path) == rule.Path }

func (p Plan) equal(q Plan) bool {
	return p.Temp == q.Temp && slices.Equal(p.Rules, q.Rules) && slices.Equal(p.closedPorts, q.closedPorts)
}

// writableTops returns the rules that allow writes and lie under no other that does.
func (p Plan) writableTops() (tops []Rule) {
	for _, rule := range p.Rules {
		if rule.Access.Writable() && !slices.ContainsFunc(tops, func(top Rule) bool { return fspath.Within(rule.Path, top.Path) }) {
			tops = append(tops, rule)
		}
	}
	return tops
}

// A Method is one way to enforce a plan.
type Method struct {
	Name string
	// Nests says that a rule holds inside a writable folder too. If not, it is
	// for the caller to undo what commands change there.
	Nests bool
	// Mounts says that a refused write fails as on a read-only file system,
	// and not as a lack of permission.
	Mounts bool

	// adapt, if set, restates a plan in the terms that start takes.
	adapt func(Plan) (Plan, error)
	start func(Plan) (*helper, error)
	// remounts says that a running helper can take a new plan, if that has the same
	// writable tops: Landlock's grants are final.
	remounts bool
	// describe is told whether vtcode can answer the commands' system calls.
	describe func(plan Plan, supervised bool) []string
}

// An enforced or a missing line is one line of a method's description.
const (
	enforced = "enforced: "
	missing  = "not enforced: "

	writesLine  = enforced + "commands write only to the writable folders"
	nestedLine  = enforced + "protected files cannot be changed, and hidden ones cannot be read"
	createdLine = missing + "a protected file that does not exist can be created; it is removed after the command"
	proxyLine   = enforced + "other hosts are reached only through vtcode's proxy, and only if they are allowed"
	networkLine = missing + "the network is open, as sandbox.network is true"
)
