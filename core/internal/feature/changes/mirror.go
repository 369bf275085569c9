package changes

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/overwrite"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

const (
	// mirrorsName is the folder of a store that has the mirrors.
	mirrorsName = ".repositories"
	// maxMirrorCopies is the most that a mirror copies where it cannot link.
	maxMirrorCopies = 256 << 20
)

// A mirror keeps the objects of a Git repository through "rm -rf .git" and "git gc".
// Git never rewrites a file of objects, so a hard link is as good as a copy, and
// takes no room while the repository has the file too. All the sessions of a
// workspace share it, and it is itself a bare repository, so Git can read it.
type mirror struct {
	dir string
	mirrorState
	// complete says that it had every object at the last sync.
	complete bool
}

type mirrorState struct {
	// Source is the repository's folder of objects.
	Source rawPath `json:"source"`
	// Synced has the ctime of each folder in Source when all its files were last linked.
	Synced map[string]int64 `json:"synced,omitempty"`
	// Gone has, for each file that Source no longer has, when that was noticed.
	Gone map[string]time.Time `json:"gone,omitempty"`
	// Copied is the size of the files that could not be linked.
	Copied int64 `json:"copied,omitempty"`
}

func (s Store) mirrorDir(objects string) string {
	return filepath.Join(string(s), mirrorsName, digestOf([]byte(objects)).String()[:16])
}

func (t *tree) mirrorOf(objects string) *mirror {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.mirrors[objects] == nil {
		t.mirrors[objects] = &mirror{dir: t.Store.mirrorDir(objects), mirrorState: mirrorState{Source: rawPath(objects)}}
	}
	return t.mirrors[objects]
}

// syncMirrors mirrors each repository that is in the workspace.
func (t *tree) syncMirrors(ctx context.Context) {
	for objects, m := range t.mirrors {
		if e := t.find(objects); e != nil && e.class == gitObjects {
			m.complete = t.undoes() && m.sync(ctx) == nil
			if e.backup = noRoom; m.complete {
				e.backup = inStore
			}
		}
	}
}

func (m *mirror) objects() string { return join(m.dir, "objects") }

// repo returns the mirror as a repository to read.
func (m *mirror) repo(env []string) git.Repo {
	r := git.Offline(m.dir, env)
	r.Env = append(r.Env, "GIT_DIR=.")
	return r
}

func (m *mirror) load() {
	saved := mirrorState{Synced: map[string]int64{}, Gone: map[string]time.Time{}}
	if data, err := os.ReadFile(join(m.dir, "state.json")); err != nil || json.Unmarshal(data, &saved) != nil {
		saved.Source = m.Source // it is all looked at again
	}
	m.mirrorState = saved
}

func (m *mirror) save() error {
	data, err := json.Marshal(m.mirrorState)
	if err != nil {
		return err
	}
	return overwrite.File(join(m.dir, "state.json"), data, 0o600)
}

// sync links the objects that are new, and notes those that are gone.
func (m *mirror) sync(ctx context.Context) error {
	m.load()
	if !exists(join(m.dir, "HEAD")) {
		err := errors.Join(os.MkdirAll(m.objects(), 0o700), os.MkdirAll(join(m.dir, "refs"), 0o700))
		if err = errors.Join(err, os.WriteFile(join(m.dir, "HEAD"), []byte("ref: refs/heads/none\n"), 0o600)); err != nil {
			return err
		}
	}
	changed, err := m.syncFolder(ctx, "")
	if changed {
		err = errors.Join(err, m.save())
	}
	return err
}

// syncFolder syncs a folder, named relative to the objects, and those in it.
func (m *mirror) syncFolder(ctx context.Context, name string) (changed bool, err error) {
	from, to := filepath.Join(string(m.Source), name), filepath.Join(m.objects(), name)
	now, _ := lstat(from)
	if synced, ok := m.Synced[name]; ok && synced == now.ctime {
		return false, nil
	}
	present, mirrored := listNames(from), listNames(to)
	leaf := true
	for _, file := range present {
		path := filepath.Join(name, file)
		_, wasGone := m.Gone[path]
		_, have := slices.BinarySearch(mirrored, file)
		delete(m.Gone, path)
		changed = changed || wasGone
		// Git's files of objects have long names, and its folders short ones.
		if isFolder := len(file) <= len("pack"); isFolder && file != "info" {
			below, folderErr := m.syncFolder(ctx, path)
			leaf, changed, err = false, changed || below, errors.Join(err, folderErr)
		} else if !have && isObjectFile(file) && ctx.Err() == nil && err == nil {
			err, changed = m.add(join(from, file), join(to, file)), true
		}
	}
	for _, file := range mirrored {
		if _, have := slices.BinarySearch(present, file); !have {
			changed = m.noteGone(filepath.Join(name, file)) || changed
		}
	}
	if err = errors.Join(err, ctx.Err()); err == nil && leaf && name != "" && !now.racy(time.Now()) {
		m.Synced[name], changed = now.ctime, true
	}
	return changed, err
}

// isObjectFile reports whether a file is a loose object or part of a pack, and not
// one that Git is still writing or rewrites.
func isObjectFile(name string) bool {
	return strings.HasPrefix(name, "pack-") || len(name) >= 38 && strings.Trim(name, "0123456789abcdef") == ""
}

// noteGone notes a mirrored file that the source lacks, or each in such a folder.
func (m *mirror) noteGone(name string) (changed bool) {
	if isObjectFile(filepath.Base(name)) {
		if _, noted := m.Gone[name]; !noted {
			m.Gone[name], changed = time.Now(), true
		}
		return changed
	}
	delete(m.Synced, name)
	for _, file := range listNames(join(m.objects(), name)) {
		changed = m.noteGone(filepath.Join(name, file)) || changed
	}
	return changed
}

func (m *mirror) add(from, to string) error {
	return linkOrCopy(from, to, 0o700, func(size int64) bool {
		if m.Copied+size > maxMirrorCopies {
			return false
		}
		m.Copied += size
		return true
	})
}

// linkOrCopy gives the regular file at from a second name. Across file systems it
// makes a copy, if mayCopy allows one of that size.
func linkOrCopy(from, to string, folderMode fs.FileMode, mayCopy func(size int64) bool) error {
	err := os.Link(from, to)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(to), folderMode) == nil {
		err = os.Link(from, to)
	}
	if err == nil || errors.Is(err, fs.ErrExist) || !exists(from) {
		return nil
	}
	in, info, openErr := textfile.Open(from)
	if openErr != nil {
		return openErr
	}
	defer in.Close()
	if !mayCopy(info.Size()) {
		return err
	}
	temp := overwrite.Temp(to)
	defer os.Remove(temp) // unless it was renamed away
	out, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err = errors.Join(err, out.Close()); err != nil {
		return err
	}
	return os.Rename(temp, to)
}

// restoreObjects gives a repository's folder of objects each file that its mirror
// has and it lacks.
func (s Store) restoreObjects(objects string) error {
	mirrored := join(s.mirrorDir(objects), "objects")
	return filepath.WalkDir(mirrored, func(path string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		to := objects + path[len(mirrored):]
		switch {
		case e.IsDir():
			return makeFolder(to)
		case !isObjectFile(e.Name()):
			return nil
		}
		return linkOrCopy(path, to, 0o777, func(int64) bool { return true })
	})
}

// pruneMirrors drops the objects that their repositories had lost before a time.
func (s Store) pruneMirrors(ctx context.Context, before time.Time) {
	top := join(string(s), mirrorsName)
	for _, name := range listNames(top) {
		m := &mirror{dir: join(top, name)}
		if m.load(); m.Source == "" {
			continue // another session is just making it
		}
		changed, _ := m.syncFolder(ctx, "") // what fails is tried again next time
		for file, noticed := range m.Gone {
			if noticed.Before(before) && filepath.IsLocal(file) && !exists(join(string(m.Source), file)) {
				if s, _ := lstat(join(m.objects(), file)); !s.linked {
					m.Copied = max(m.Copied-s.size, 0)
				}
				_ = os.Remove(join(m.objects(), file))
				delete(m.Gone, file)
				changed = true
			}
		}
		if len(m.Gone) == 0 && !exists(string(m.Source)) {
			_ = os.RemoveAll(m.dir)
		} else if changed {
			_ = m.save()
		}
	}
	_ = os.Remove(top) // if it is empty
}
