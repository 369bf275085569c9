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
	if text := f.text("Cargo.toml"); strings.Contains(text, "workspace") {
		_ = toml.Unmarshal([]byte(text), &m) // cargo will report a broken one
	}
	return m
}

func cargoSuites(f folder) []Suite {
	flags := ""
	if readCargo(f).Workspace != nil {
		flags = " --workspace"
	}
	suites := []Suite{f.suite("cargo test" + flags), standIn(f.suite("cargo check" + flags))}
	if features := cargoFeatures(f); features != "" {
		return slices.Insert(suites, 0, f.suite("cargo test"+flags+" "+features))
	}
	return suites
}

// cargoFeatures returns the flag that turns on the code and tests that default
// features leave out, where the project shows that this is safe.
func cargoFeatures(f folder) string {
	const maxMembersRead = 8
	texts := []string{f.text("Cargo.toml")}
	if workspace := readCargo(f).Workspace; workspace != nil {
		members := f.expandMembers(workspace.Members)
		for _, member := range members[:min(len(members), maxMembersRead)] {
			texts = append(texts, member.read("Cargo.toml"))
		}
	}
	switch manifests := strings.Join(texts, "\n"); {
	case !strings.Contains(manifests, "[features]"):
		return ""
	case strings.Contains(manifests, "\nfull = ["):
		return "--features full"
	case containsAny(manifests, "nightly", "unstable"):
		return ""
	}
	for line := range strings.Lines(f.ciText()) {
		if strings.Contains(line, "--all-features") && containsAny(line, "cargo test", "cargo nextest") {
			return "--all-features"
		}
	}
	return ""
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
