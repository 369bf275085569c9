// Package git runs Git on vtcode's own behalf, outside the sandbox, in a way
// that a repository's configuration cannot turn into running its programs.
package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/environ"
)

// A Repo is a folder to run Git in, with the environment to run it in.
type Repo struct {
	Dir string
	Env []string
	// Unset names settings of Git's to leave empty.
	Unset []string
	// Input is what Git reads on its standard input.
	Input string
}

// safeOptions keep Git from running a repository's hooks or monitor, and from locking it.
const safeOptions = "-c core.fsmonitor=false -c core.hooksPath=/dev/null --no-pager --no-optional-locks"

// ShellScript returns a script in which the command git has the options of [Repo].
// A command such as diff can still run a filter, so the script needs a sandbox or trust.
func ShellScript(script string) string {
	return `git() { command git ` + safeOptions + ` -c core.quotePath=false "$@"; }` + "\n" + script
}

func (r Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	safe := strings.Fields(safeOptions)
	for _, name := range r.Unset {
		safe = append(safe, "-c", name+"=")
	}
	cmd := exec.CommandContext(ctx, "git", slices.Concat(safe, args)...)
	cmd.Dir, cmd.Env = r.Dir, r.Env
	if r.Input != "" {
		cmd.Stdin = strings.NewReader(r.Input)
	}
	return cmd
}

// Output runs a Git command and returns what it printed.
func (r Repo) Output(ctx context.Context, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := r.command(ctx, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return out, nil
}

// ExcludesFile returns the path of the user's own file of ignore rules, which may
// not exist, or "" if they have no home.
func (r Repo) ExcludesFile(ctx context.Context) string {
	if out, err := r.Output(ctx, "config", "--type=path", "--get", "core.excludesFile"); err == nil {
		return strings.TrimSuffix(string(out), "\n")
	}
	if dir := environ.Get(r.Env, "XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "git", "ignore")
	}
	if home := environ.Home(r.Env); home != "" {
		return filepath.Join(home, ".config", "git", "ignore")
	}
	return ""
}

// Tracks reports whether the file is in Git's index.
func (r Repo) Tracks(ctx context.Context, path string) bool {
	_, err := r.Output(ctx, "ls-files", "--error-unmatch", "--", path)
	return err == nil
}

// Root returns the top of the repository that holds dir, or else dir itself.
func Root(dir string) string {
	for at := dir; ; at = filepath.Dir(at) {
		if IsRoot(at) {
			return at
		}
		if filepath.Dir(at) == at {
			return dir
		}
	}
}

// FromRoot lists the folders from the top of dir's repository down to dir.
// Outside a repository, that is dir alone.
func FromRoot(dir string) []string {
	folders := []string{dir}
	for root := Root(dir); folders[0] != root; {
		folders = slices.Insert(folders, 0, filepath.Dir(folders[0]))
	}
	return folders
}

// IsRoot reports whether dir is the top of a repository. The empty .git folders
// that other tools leave about do not make it one.
func IsRoot(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	if err == nil && info.IsDir() {
		_, err = os.Lstat(filepath.Join(dir, ".git", "HEAD"))
	}
	return err == nil
}
