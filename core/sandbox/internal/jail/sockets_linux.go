package jail

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
)

const (
	socketsLine      = enforced + "the host's Unix sockets cannot be reached"
	laterSocketsLine = missing + "a Unix socket that the host opens later can be reached, as this kernel's Landlock does not cover sockets"
)

// hostSockets lists the Unix sockets for mounts to hide, which is none where
// Landlock keeps commands from them.
func hostSockets() []string {
	if landlockABI() >= abiSockets {
		return nil
	}
	// A socket that was mounted into a container is not in its table.
	paths := []string{"/var/run/docker.sock", "/run/podman/podman.sock", "/run/dbus/system_bus_socket", os.Getenv("SSH_AUTH_SOCK")}
	table, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		if _, path, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); ok {
			paths = append(paths, "/"+path)
		}
	}
	slices.Sort(paths)
	var sockets []string
	for _, path := range slices.Compact(paths) {
		path, _ = filepath.EvalSymlinks(path)
		if info, err := os.Stat(path); err == nil && info.Mode().Type() == os.ModeSocket && !fspath.Within(path, "/dev") {
			sockets = append(sockets, path)
		}
	}
	return sockets
}

// hide adds rules that hide those of the paths that still show.
func hide(plan Plan, paths []string) Plan {
	plan.Rules = slices.Clone(plan.Rules)
	for _, path := range paths {
		if rule, ok := NewRule(path, Hide); ok && !plan.covers(path, Hide) {
			plan.Rules = append(plan.Rules, rule)
		}
	}
	slices.SortFunc(plan.Rules, func(a, b Rule) int { return strings.Compare(a.Path, b.Path) })
	return plan
}

// covers reports whether path lies at or below a rule with the given access.
func (p Plan) covers(path string, access Access) bool {
	return slices.ContainsFunc(p.Rules, func(r Rule) bool { return r.Access == access && fspath.Within(path, r.Path) })
}
