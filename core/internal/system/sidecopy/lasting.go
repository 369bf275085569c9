package sidecopy

import (
	"context"
	"path/filepath"
)

// A Copy is a plain copy of a project, for more than one command.
type Copy struct {
	// Dir is the counterpart of the folder that was asked for.
	Dir string
	// Env is the environment for commands there.
	Env []string

	place  place
	folder runFolder
}

// Make copies a project, with its uncommitted work. dir is absolute and within the
// root. The caller ends with [Copy.Remove] or [Copy.Keep].
func Make(ctx context.Context, c Config, dir string) (*Copy, error) {
	p, err := newProject(c, nil, dir)
	if err != nil {
		return nil, err
	}
	folder, err := claimFolder(ctx, c.Scratch)
	if err != nil {
		return nil, err
	}
	v, err := p.plainCopy(ctx, folder.path)
	if err != nil {
		folder.release()
		return nil, err
	}
	at := filepath.Join(v.root, p.dir)
	return &Copy{Dir: at, Env: v.environment(at), place: v.place, folder: folder}, nil
}

// ToOriginal spells the copy's paths in a text as the project's.
func (c *Copy) ToOriginal(text string) string { return c.place.toOriginal(text) }

// Remove removes the copy.
func (c *Copy) Remove() { c.folder.release() }

// Keep leaves the copy until the next one is made in the same scratch folder.
func (c *Copy) Keep() { _ = c.folder.lock.Close() }
