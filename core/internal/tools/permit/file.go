package permit

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/text/dotenv"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	untrusted = "this workspace is not trusted"
	notAFile  = " names a device or a part of a file on Windows"
)

// read judges a file that a tool opens.
func (j *judgement) read(path string) {
	about := subject{family: reading, name: path}
	j.restrictPath(about, reading, path)
	switch {
	case j.Hidden(path):
		j.refuse(j.show(path) + " may hold credentials, so it cannot be read")
	case ofKernel(path):
		j.refuse(j.show(path) + " belongs to the kernel, so only a command can read it")
	case fspath.IsAlias(path):
		j.refuse(j.show(path) + notAFile)
	case fspath.IsRemote(path, string(j.Workspace)):
		j.insist(about, j.show(path)+" is on a network share")
	case j.guardsDotenv(path):
		j.insist(about, j.show(path)+" may hold secrets")
	}
}

// edit judges a file that a tool changes.
func (j *judgement) edit(path string) {
	about := subject{family: editing, name: path}
	j.restrictPath(about, editing, path)
	switch {
	case j.Hidden(path):
		j.refuse(j.show(path) + " may hold credentials, so it cannot be changed")
	case fspath.IsAlias(path):
		j.refuse(j.show(path) + notAFile)
	case j.ReadOnly:
		j.refuse("the user made this session read-only, so no file can be changed")
	case j.protection(path) != "":
		j.insist(about, j.protection(path))
	case j.allowsEdit(path):
	case !j.writable(path):
		j.insist(about, j.show(path)+" is outside the workspace")
	case j.wary() && !j.memory.edits:
		j.insist(about, untrusted)
	}
}

func (j *judgement) restrictPath(about subject, f family, path string) {
	verb := "reading "
	if f == editing {
		verb = "changing "
	}
	j.restrict(about, verb+j.show(path), func(list rules) *rule { return list.forPath(f, path) })
}

// allowsEdit reports whether a rule allows changing path. Only a rule with a
// pattern reaches past the write limits.
func (s *snapshot) allowsEdit(path string) bool {
	return s.allow.forPath(editing, path) != nil || s.writable(path) && s.allow.forFamily(editing) != nil
}

// protection says why no rule can allow changing path, or returns "". These
// files decide what runs later, outside the sandbox. Letter case is ignored
// because many file systems ignore it, as Windows does final dots.
func (s *snapshot) protection(path string) string {
	for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if strings.EqualFold(strings.TrimRight(name, ". "), ".git") {
			return s.show(path) + " belongs to Git, and can change what Git runs"
		}
	}
	if slices.ContainsFunc(s.ConfigFiles, func(file string) bool { return strings.EqualFold(file, path) }) {
		return s.show(path) + " holds vtcode's settings"
	}
	if !s.ReadOnly && s.Workspace.Contains(path) && !s.writable(path) {
		return s.show(path) + " is protected from commands and edits"
	}
	return ""
}

// ofKernel reports whether path is one of those that pass for regular files, but
// can block a reader for ever or show the processes that the sandbox hides.
func ofKernel(path string) bool {
	return tool.Workspace("/proc").Contains(path) || tool.Workspace("/sys").Contains(path)
}

// guardsDotenv reports whether path is a .env file, other than a template,
// that no rule allows reading.
func (s *settings) guardsDotenv(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return (name == ".env" || strings.HasPrefix(name, ".env.")) &&
		!dotenv.IsTemplate(name) &&
		s.allow.forPath(reading, path) == nil
}

// show quotes a path, which may hold anything, for a message.
func (s *settings) show(path string) string { return fmt.Sprintf("%q", s.Workspace.Show(path)) }
