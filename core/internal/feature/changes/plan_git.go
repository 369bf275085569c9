package changes

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
)

// gitFolderOf returns the outermost .git in a path of the workspace.
func (t *Tracker) gitFolderOf(path string) string {
	inside, _, _ := strings.Cut(strings.TrimPrefix(path, string(t.Workspace))+separator, separator+".git"+separator)
	return join(string(t.Workspace)+inside, ".git")
}

// planRepositories settles what a plan does in .git folders. Each is restored as a
// whole or not at all, and only if history was destroyed: commits that were merely
// added stay, as they may have been pushed. reversing says that the plan reverses a
// restore, which takes back all that the restore did.
func (t *Tracker) planRepositories(ctx context.Context, p *plan, trails map[string]*trail, reversing bool) {
	members := map[string][]*restoration{join(string(t.Workspace), ".git"): nil}
	for _, r := range p.restorations {
		if r.repository {
			dir := t.gitFolderOf(r.path)
			members[dir] = append(members[dir], r)
		}
	}
	untouched := map[*restoration]bool{}
	for dir, files := range members {
		objects := join(dir, "objects")
		isNew := trails[dir] != nil && !trails[dir].first.Before.exists()
		restore := !isNew && len(files) > 0 && (reversing || t.lostHistory(ctx, dir, files))
		if (restore || len(files) == 0 && exists(dir) && !t.hasObjects(ctx, dir)) && exists(t.Store.mirrorDir(objects)) {
			p.objects = append(p.objects, objects)
		}
		// Any "git status" rewrites the index.
		conflict := slices.ContainsFunc(files, func(r *restoration) bool { return r.conflict && filepath.Base(r.path) != "index" })
		for _, r := range files {
			untouched[r], r.conflict = !restore, conflict
			if r.lost == "" {
				r.name = t.Workspace.Show(dir)
			}
			if restore && r.path != objects && r.want.Mode.IsDir() && exists(t.Store.mirrorDir(r.path)) {
				p.objects = append(p.objects, r.path) // a submodule's, or those of Git LFS
			}
		}
	}
	p.restorations = slices.DeleteFunc(p.restorations, func(r *restoration) bool { return untouched[r] })
	slices.Sort(p.objects)
}

func (t *Tracker) repoIn(gitFolder string) git.Repo {
	repo := git.Offline(filepath.Dir(gitFolder), t.Env)
	repo.Env = append(repo.Env, "GIT_DIR="+gitFolder)
	return repo
}

// readRefs fails if a ref's object is missing.
func (t *Tracker) readRefs(ctx context.Context, gitFolder string) (map[string]string, error) {
	ctx, cancel := withGitTimeout(ctx, 0)
	defer cancel()
	out, err := t.repoIn(gitFolder).Output(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(objecttype)")
	return parseRefs(out), err
}

func (t *Tracker) hasObjects(ctx context.Context, gitFolder string) bool {
	_, err := t.readRefs(ctx, gitFolder)
	return err == nil
}

// parseRefs reads lines that start with an object's ID and a ref's name.
func parseRefs(text []byte) map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) >= 2 && strings.HasPrefix(fields[1], "refs/") {
			refs[fields[1]] = fields[0]
		}
	}
	return refs
}

// lostHistory reports whether a repository is broken, or a branch, tag or stash that
// it had before the changes to files is gone or no longer leads to the same commit.
func (t *Tracker) lostHistory(ctx context.Context, gitFolder string, files []*restoration) bool {
	now, err := t.readRefs(ctx, gitFolder)
	if err != nil {
		return true
	}
	before := map[string]string{}
	for _, r := range files { // in order of path, so a loose ref replaces a packed one
		switch name := filepath.ToSlash(strings.TrimPrefix(r.path, gitFolder+separator)); {
		case name == "logs/refs/stash" && !bytes.HasPrefix(r.present, r.content):
			return true
		case name == "packed-refs":
			for ref, id := range parseRefs(r.content) {
				// An unchanged loose ref overrode it then as now.
				if loose := filepath.Join(gitFolder, ref); !exists(loose) || slices.ContainsFunc(files, func(r *restoration) bool { return r.path == loose }) {
					before[ref] = id
				}
			}
		case strings.HasPrefix(name, "refs/") && r.want.hasContent():
			before[name] = strings.TrimSpace(string(r.content))
		case strings.HasPrefix(name, "refs/") && before[name] == "":
			// The ref may have been packed then, in a file that has not changed.
			_, packed := look(join(gitFolder, "packed-refs"))
			if id := parseRefs(packed)[name]; id != "" {
				before[name] = id
			}
		}
	}
	ctx, cancel := withGitTimeout(ctx, len(before))
	defer cancel()
	for ref, id := range before {
		isID := id != "" && strings.Trim(id, "0123456789abcdef") == ""
		if id == now[ref] || !isID || strings.HasPrefix(ref, "refs/remotes/") || ref == "refs/stash" && now[ref] != "" {
			continue
		}
		if now[ref] == "" {
			return true
		}
		if _, err := t.repoIn(gitFolder).Output(ctx, "merge-base", "--is-ancestor", id, now[ref]); err != nil {
			return true
		}
	}
	return false
}
