package setup

import (
	"cmp"
	"context"
	"log/slog"
	"net/url"
	"os"

	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/environ"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/tool"
)

// Latest is the [Options.Resume] that names the workspace's newest session.
const Latest = "latest"

// Options describe a session. With none set, it is an unattended one in the
// current folder, with the user's own settings and keys.
type Options struct {
	// Workspace is the folder to work in.
	Workspace string
	// Env is where keys and the user's folders are looked up. Commands get it
	// without the keys. If nil, it is the process's environment.
	Env []string

	// ConfigFile takes the place of the workspace's vtcode.toml.
	ConfigFile string
	// Overrides are settings of the form KEY=VALUE. They beat every file, and
	// Flags beat them.
	Overrides []string
	Flags     []config.Flag

	// Interactive says that somebody answers approvals. Without it, a call
	// that needs one is denied.
	Interactive bool
	// Approve, if set, decides on each such call instead, one at a time.
	Approve func(context.Context, event.ApprovalRequested) event.Decision
	// AnswerOnly gives a session that has no tools and is not saved.
	AnswerOnly bool
	// Resume is the ID of a saved session to carry on, or [Latest].
	Resume string
	// OutputSchema names a file with a JSON Schema that each final answer must
	// fit. A turn that cannot give such an answer is blocked.
	OutputSchema string

	// Model replaces the model that the settings choose. Subagents use it too,
	// so it can be given several requests at once.
	Model llm.Model
	// Tools and Policies join the built-in ones. The tools run unasked, unless
	// a permission rule says otherwise.
	Tools    []tool.Tool
	Policies []policy.Policy
	// Commands join the slash commands.
	Commands []Command
	// Version is the program's, for the commands and servers that are told it.
	Version string
	// Outputs are where the program writes while the session runs. A file behind one
	// does not count as changed, even in the workspace.
	Outputs []*os.File
	// Logger, if set, gets a line for each record, at a level that fits it.
	Logger *slog.Logger
}

// A Command is a slash command.
type Command struct {
	// Name has no slash. Usage shows the argument, if there is one.
	Name, Usage, Summary string
	// Aliases are other names for it.
	Aliases []string
	// Run must return soon, since later commands wait for it.
	Run func(argument string) error
}

// Getenv looks a variable up in Env.
func (o Options) Getenv(name string) string {
	if o.Env == nil {
		return os.Getenv(name)
	}
	return environ.Get(o.Env, name)
}

// VersionOrDev returns the version to tell other programs.
func (o Options) VersionOrDev() string { return cmp.Or(o.Version, "dev") }

// Proxy returns the proxy that the environment names for an address, or nil.
func (o Options) Proxy(address *url.URL) (*url.URL, error) {
	return environ.Proxy(o.Getenv, address)
}
