package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

type cargoManifest struct {
	Workspace *struct{ Members, Exclude []string }
}

func readCargo(f folder) (m cargoManifest) {
	_ = toml.Unmarshal([]byte(f.text("Cargo.toml")), &m) // cargo will report a broken one
	return m
}

func cargoSuites(f folder) []Suite {
	flags := ""
	if readCargo(f).Workspace != nil {
		flags = " --workspace"
	}
	return []Suite{f.suite("cargo test" + flags), standIn(f.suite("cargo check" + flags))}
}

// cargoWorkspaceHas follows Cargo: a crate below a workspace is a member unless it
// is excluded or is a workspace itself.
func cargoWorkspaceHas(top, member folder) bool {
	workspace := readCargo(top).Workspace
	if workspace == nil || readCargo(member).Workspace != nil {
		return false
	}
	dir := top.pathTo(member)
	return slices.Contains(workspace.Members, dir) || !slices.ContainsFunc(workspace.Exclude, func(excluded string) bool {
		return strings.HasPrefix(dir+"/", path.Clean(excluded)+"/")
	})
}
