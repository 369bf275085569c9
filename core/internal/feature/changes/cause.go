package changes

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
)

// A cause is what brought changes about.
type cause struct {
	// user says that nothing of the session's was at work.
	user   bool
	callID string
	class  event.Class
	// direct says that vtcode itself wrote the files.
	direct bool
	// background says that no call was running, only something that one left behind.
	background bool
	// recovered says that a killed process left the changes to be found later.
	recovered bool
	// since is when it began, and words are the paths that it may have named.
	since time.Time
	words []string
	// delegated says that it is another agent's step, whose calls are logged as it goes.
	delegated bool
	// reported are the changes as an edit tool told them.
	reported []event.FileChange
}

// wordsOf splits a command into what could be paths.
func wordsOf(command string) []string {
	return strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|<>()'\"`=,", r) })
}

// names reports whether the cause names a file or a folder above it. shown is the
// file's path as the model would spell it.
func (c cause) names(absolute, shown string) bool {
	return slices.ContainsFunc(c.words, func(word string) bool {
		word = path.Clean(filepath.ToSlash(word))
		if word == filepath.ToSlash(absolute) || strings.Contains("/"+shown+"/", "/"+word+"/") {
			return true
		}
		// The command may have changed its folder, so a pattern counts at any depth.
		parts := strings.Split(shown, "/")
		ending := parts[max(len(parts)-strings.Count(word, "/")-1, 0):]
		matched, _ := path.Match(word, strings.Join(ending, "/")) // a bad pattern matches nothing
		return matched
	})
}

// writesOutput reports whether the ignored files that the cause writes are probably
// logs and build products.
func (c cause) writesOutput() bool { return c.background || c.class == event.Verifier }

// lists reports whether the log is to have a change. Of ignored files, it has those
// that were destroyed rather than rebuilt.
func (c cause) lists(ch change, shown string) bool {
	if ch.class != ignored {
		return !ch.class.isInGitFolder()
	}
	destroyed := ch.kind() == event.FileDeleted || ch.kind() == event.FileUpdated && c.names(ch.path, shown)
	return destroyed && !c.writesOutput()
}

// briefCall is how long a call may run and still be taken for the only writer.
const briefCall = time.Second

// mayBeOthers reports whether a change that came while the cause was at work may have
// been somebody else's. The system does not say who wrote a file, so this goes by
// what a person had the time to do.
func (c cause) mayBeOthers(ch change, shown string) bool {
	switch {
	case c.direct:
		return false
	case c.background, c.recovered, c.class == event.Verifier: // a check seldom writes to the project
		return true
	}
	// Bringing a file back overwrites nobody's work.
	return ch.after.state().exists() && time.Since(c.since) > briefCall && !c.names(ch.path, shown)
}
