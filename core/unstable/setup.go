package unstable

import (
	"context"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/config"
	"github.com/vtcode-go/vtcode/core/internal/feature/inventory"
	"github.com/vtcode-go/vtcode/core/internal/feature/mcp"
	"github.com/vtcode-go/vtcode/core/internal/feature/worktree"
	"github.com/vtcode-go/vtcode/core/internal/setup"
	"github.com/vtcode-go/vtcode/core/internal/system/keys"
	"github.com/vtcode-go/vtcode/core/internal/system/trust"
)

type (
	// A Setup is a workspace with its settings, trust and keys.
	Setup = setup.Setup
	// A ModelList is the models of one provider.
	ModelList = setup.ModelList
	// A KeySource says where a key was found.
	KeySource = keys.Source
	// A Trust is what the user has decided about one workspace.
	Trust = trust.Record
	// A TrustLevel says how much an agent may do there without asking.
	TrustLevel = trust.Level
	// A Worktree is a second checkout of a workspace's repository.
	Worktree = worktree.Worktree
)

// The sources of a key that callers tell apart.
const (
	NoKey            = keys.None
	KeyInEnvironment = keys.Environment
)

// The levels of trust.
const (
	TrustUnset       = trust.Unset
	TrustNone        = trust.Untrusted
	TrustToolsPolicy = trust.ToolsPolicy
	TrustFullAuto    = trust.FullAuto
)

// TrustFromEnv reads the value of VTCODE_TRUST_WORKSPACE.
func TrustFromEnv(value string) (TrustLevel, error) { return trust.FromEnv(value) }

// Locate finds the workspace and the places that its settings come from, without reading them.
func Locate(o core.Options) (config.Sources, error) { return setup.Locate(o) }

// Load reads the settings and the trust record that apply to the options.
func Load(o core.Options) (*Setup, error) { return setup.Load(o) }

// Bare is [Load] with the default settings, for when the real ones are broken.
func Bare(o core.Options) (*Setup, error) { return setup.Bare(o) }

// NewWorktree checks the repository's last commit out on a new branch, or returns
// the worktree that has the name already.
func NewWorktree(ctx context.Context, s *Setup, name string) (*Worktree, error) {
	return worktree.New(ctx, s, name)
}

// An Inventory is the instruction files, rules, hooks and servers of a workspace.
type Inventory = inventory.Inventory

// TakeInventory lists what is in force in a workspace, and what was found and is not used.
func TakeInventory(s *Setup) Inventory { return inventory.Take(s) }

// LoginMCP signs the user in to an MCP server. It calls browse with each address to visit.
func LoginMCP(ctx context.Context, s *Setup, name string, browse func(address string)) error {
	server, err := mcp.ServerOf(s, name)
	if err != nil {
		return err
	}
	return mcp.Login(ctx, mcp.ConfigOf(s, func() {}), server, browse)
}

// LogoutMCP forgets the tokens of an MCP server.
func LogoutMCP(s *Setup, name string) error {
	server, err := mcp.ServerOf(s, name)
	if err != nil {
		return err
	}
	return mcp.Logout(mcp.ConfigOf(s, func() {}), server)
}
