package fspath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// maxLinks is how many links one name may lead through. No system follows as many.
const maxLinks = 255

// Resolve returns the file that opening or creating the absolute path would reach.
// It follows every link, even one whose target does not exist yet.
func Resolve(path string) string { return Resolver{}.Resolve(path) }

// CoarsestTick is the step in which the least exact file systems tell the time.
const CoarsestTick = 2 * time.Second

// Exists reports whether anything stands at path, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// A Resolver remembers the links that it has read, so it serves many paths in one
// look at the file system. It is not safe for concurrent use.
type Resolver map[string]entry

// An entry is what stands at a path: a link with its target, nothing, or something else.
type entry struct {
	target string
	absent bool
}

func (r Resolver) read(path string) entry {
	e, known := r[path]
	if known {
		return e
	}
	if parent, _ := filepath.Split(path); r[strings.TrimSuffix(parent, string(filepath.Separator))].absent {
		e.absent = true
	} else {
		target, err := os.Readlink(path)
		e = entry{target: target, absent: errors.Is(err, fs.ErrNotExist)}
	}
	r[path] = e
	return e
}

// Absent reports whether nothing stands at a resolved path.
func (r Resolver) Absent(path string) bool { return r.read(path).absent }

// Resolve is like the function [Resolve].
func (r Resolver) Resolve(path string) string {
	resolved, _ := r.Trace(path)
	return resolved
}

// ResolveFrom resolves a path that may be relative to dir.
func (r Resolver) ResolveFrom(dir, path string) string { return r.Resolve(From(dir, path)) }

// Trace resolves a path, and also returns the links on the way. Whoever can replace
// one of those decides where the path leads next time.
//
// A link that leads through too many others is left in the path, so that opening it
// fails. Stopping halfway would give a path that seems resolved and leads elsewhere.
func (r Resolver) Trace(path string) (resolved string, links []string) {
	resolved, rest := splitRoot(path)
	for name := range strings.SplitSeq(rest, "/") {
		next, passed := r.step(resolved, name)
		resolved, links = next, append(links, passed...)
	}
	return storedSpelling(resolved), links
}

// step resolves one name in the resolved folder dir.
func (r Resolver) step(dir, name string) (resolved string, links []string) {
	resolved = dir
	for rest := name; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := join(resolved, part)
		target := r.read(next).target
		if target == "" {
			resolved = next
			continue
		}
		if len(links) == maxLinks {
			return filepath.Join(dir, name), links
		}
		links = append(links, next)
		if target = Native(resolved, target); filepath.IsAbs(target) {
			resolved, target = splitRoot(target)
		}
		rest = filepath.ToSlash(target) + "/" + rest
	}
	return resolved, links
}

// join is [filepath.Join] for a clean folder, which it does not go over again.
func join(dir, name string) string {
	if strings.Trim(name, ".") == "" {
		return filepath.Join(dir, name)
	}
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + name
}

func splitRoot(path string) (root, rest string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), filepath.ToSlash(path[len(volume):])
}
