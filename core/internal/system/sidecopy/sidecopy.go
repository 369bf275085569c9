// Package sidecopy runs a command on a variant of a project, and leaves the
// project's own files untouched.
//
// Where the sandbox can mount one, the variant is an overlay at the project's own
// path, so that builds stay incremental and whatever names that path still works.
// Elsewhere it is a plain copy.
package sidecopy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/proc"
	"github.com/vtcode-go/vtcode/core/sandbox"
)

// A File is what the variant has in place of one of the project's files.
type File struct {
	// Path is absolute, and within [Config.Root].
	Path   string
	Absent bool
	// Mode may be that of a symbolic link, whose target is then Content.
	Mode    fs.FileMode
	Content []byte
}

// Config says what to copy, where to, and how commands are confined.
type Config struct {
	// Root is the top of the repository, or the workspace outside Git.
	Root string
	// Scratch is a folder of vtcode's to keep copies in. It is made if need be.
	Scratch string
	// Sandbox has the session's limits. Its workspace may lie below Root.
	Sandbox sandbox.Config
	// Confined is false when the sandbox is off.
	Confined bool
	Env      []string
}

// Result is how a command ended.
type Result struct {
	ExitCode int
	// Output is stdout and stderr, or the start and the end of them. Paths in the
	// copy are spelt as those in the project.
	Output string
}

// Run runs a shell command in the folder dir of a copy of the project in which
// files are replaced. Like a file's path, dir is absolute and within the root.
//
// Run ends all of the command's processes and removes the copy before it returns.
// If ctx ends first, it returns the context's error.
func Run(ctx context.Context, c Config, files []File, dir, command string) (Result, error) {
	result, err := run(ctx, c, files, dir, command)
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if err != nil {
		return Result{}, fmt.Errorf("run a command on a copy of %s: %w", c.Root, err)
	}
	return result, nil
}

func run(ctx context.Context, c Config, files []File, dir, command string) (Result, error) {
	p, err := newProject(c, files, dir)
	if err != nil {
		return Result{}, err
	}
	folder, err := claimFolder(ctx, c.Scratch)
	if err != nil {
		return Result{}, err
	}
	defer folder.release()
	v, err := p.makeVariant(ctx, folder.path)
	if err != nil {
		return Result{}, err
	}
	defer v.launcher.Close()
	return v.run(ctx, p.dir, command)
}

// A project is a checked [Config], with the changes to make to it.
type project struct {
	root     string // free of links
	dir      string // where the command runs, below root
	env      []string
	confined bool
	limits   sandbox.Limits
	changes  []change
}

func newProject(c Config, files []File, dir string) (*project, error) {
	dir, err := relative(c.Root, dir)
	if err != nil {
		return nil, err
	}
	root, err := filepath.EvalSymlinks(c.Root)
	if err != nil {
		return nil, err
	}
	p := &project{root: root, dir: dir, env: c.Env, confined: c.Confined, limits: sandbox.NewLimits(c.Sandbox)}
	for _, file := range files {
		name, err := relative(c.Root, file.Path)
		if err != nil {
			return nil, err
		}
		if !p.hidden(filepath.Join(root, name)) {
			p.changes = append(p.changes, change{name: name, File: file})
		}
	}
	p.changes = append(p.changes, p.outputLinks()...)
	return p, nil
}

func (p *project) hidden(path string) bool { return p.confined && p.limits.Hidden(path) }

func relative(root, path string) (string, error) {
	name, err := filepath.Rel(root, path)
	if err != nil || !filepath.IsLocal(name) {
		return "", fmt.Errorf("%s is not within %s", path, root)
	}
	return name, nil
}

// A variant is a changed project that is ready for a command.
type variant struct {
	place
	env      []string
	launcher proc.Launcher
}

// makeVariant uses the best means that works. folder is empty, and free of links.
func (p *project) makeVariant(ctx context.Context, folder string) (*variant, error) {
	if err := p.awaitLaterSecond(ctx); err != nil {
		return nil, err
	}
	if p.confined {
		if v, err := p.mountOverlay(folder); err == nil {
			return v, nil
		}
	}
	return p.makeCopy(ctx, folder)
}

func (p *project) mountOverlay(folder string) (*variant, error) {
	layers := filepath.Join(folder, "layers")
	if err := os.Mkdir(layers, 0o700); err != nil {
		return nil, err
	}
	box := sandbox.New(p.limits.WithOverlay(p.root, layers))
	v := &variant{place: place{original: p.root, root: p.root}, env: p.env, launcher: box}
	top, err := box.OpenOverlay()
	if err == nil {
		err = errors.Join(v.apply(top, p.changes), top.Close())
	}
	if err != nil {
		return nil, errors.Join(err, box.Close())
	}
	return v, nil
}

func (p *project) makeCopy(ctx context.Context, folder string) (*variant, error) {
	v, err := p.plainCopy(ctx, folder)
	if err != nil {
		return nil, err
	}
	v.launcher, err = p.copyLauncher(filepath.Dir(v.root))
	return v, err
}

// plainCopy returns a variant that has no launcher yet.
func (p *project) plainCopy(ctx context.Context, folder string) (*variant, error) {
	v := &variant{place: place{original: p.root, root: filepath.Join(folder, "tree", filepath.Base(p.root))}}
	for _, entry := range p.env {
		v.env = append(v.env, v.toCopy(entry))
	}
	if err := p.copyTo(ctx, v.place, filepath.Dir(folder)); err != nil {
		return nil, err
	}
	top, err := os.OpenRoot(v.root)
	if err != nil {
		return nil, err
	}
	defer top.Close()
	return v, v.apply(top, p.changes)
}

// copyLauncher returns a launcher that may write to dir. It confines commands
// wherever the session's own are confined.
func (p *project) copyLauncher(dir string) (proc.Launcher, error) {
	if !p.confined {
		return proc.NewHost(), nil
	}
	box := sandbox.New(p.limits.WithCopy(p.root, dir))
	report := box.Report()
	if report.Enforced {
		return box, nil
	}
	session := sandbox.New(p.limits)
	defer session.Close()
	if session.Report().Enforced {
		return nil, errors.New(strings.Join(report.Lines, "; "))
	}
	return proc.NewHost(), nil
}

func (v *variant) run(ctx context.Context, dir, command string) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	var output proc.HeadAndTail
	at := filepath.Join(v.root, dir)
	spec := proc.NewShell(v.environment(at)).Spec(v.toCopy(command), at)
	job, err := proc.Start(ctx, v.launcher, spec, &output)
	if err != nil {
		return Result{}, fmt.Errorf("start it in %s: %w", dir, err)
	}
	select {
	case <-job.Done():
	case <-ctx.Done():
		job.Stop()
		return Result{}, ctx.Err()
	}
	exit, err := job.Exit()
	return Result{ExitCode: exit.Code, Output: v.toOriginal(output.String()) + exit.Note}, err
}
