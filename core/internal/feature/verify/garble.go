package verify

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
	"github.com/vtcode-go/vtcode/core/internal/system/sidecopy"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
)

// A command that the model may have chosen or made must show that it can fail, on
// a side copy whose files are garbled.

const (
	// garbled is source code in no language.
	garbled = "\x7f)]}>\"' vtcode garbled this copy {[(<\n"
	// maxGarbled is how many sources, and how many tests, a side copy has garbled.
	maxGarbled = 20_000
)

// judgeNamed lets a pass by the model's own command stand only if that command
// depends on the project's code, and on the tests that it had before.
func (c *check) judgeNamed(ctx context.Context, suite toolchain.Suite, found result) result {
	if found.outcome != event.VerificationPassed {
		return found
	}
	who := "the model named " + found.command + ", which"
	sources, tests := c.garble(ctx, suite)
	found = c.requireFailure(ctx, found, who, "garbled sources", sources)
	if found.outcome != event.VerificationPassed || len(tests) == 0 {
		return found
	}
	return c.requireFailure(ctx, found, who, "garbled tests", tests)
}

// judgeRunner doubts a pass by a runner that was installed during the session.
// No scan sees a folder of dependencies, so it could be a stub.
func (c *check) judgeRunner(ctx context.Context, suite toolchain.Suite, found result) result {
	since, proven := c.runnersProven[found.command]
	if !proven {
		since = c.Log.Summary().Started
	}
	programs := c.presentProject().InstalledPrograms(suite)
	i := slices.IndexFunc(programs, func(name string) bool { return writtenSince(c.root.Abs(name), since) })
	if i < 0 || suite.StandIn {
		return found
	}
	now := time.Now()
	sources, tests := c.garble(ctx, suite)
	who := programs[i] + " was written during the session, and " + found.command
	found = c.requireFailure(ctx, found, who, "garbled sources and tests", append(sources, tests...))
	if found.outcome == event.VerificationPassed {
		put(&c.runnersProven, found.command, now)
	}
	return found
}

// writtenSince reports whether a file, or the link to it, is newer than a time.
func writtenSince(path string, since time.Time) bool {
	link, err := os.Lstat(path)
	if err != nil {
		return false
	}
	file, err := os.Stat(path)
	return link.ModTime().After(since) || err == nil && file.ModTime().After(since)
}

// requireFailure takes a pass back unless its command fails with garbled files.
// who and what name the command and those files in the reason.
func (c *check) requireFailure(ctx context.Context, found result, who, what string, files []sidecopy.File) result {
	ended, err := c.runAside(ctx, found.command, what, files)
	if err != nil {
		return found.cutShort(err)
	}
	if ended.ExitCode == 0 {
		return result{outcome: event.Unverified, reason: who + " passes even with " + what + c.namingAdvice()}
	}
	return found
}

// garble returns garbled forms of the code and the tests that the project started
// with. The code is without whatever the command itself is made of, or any
// command would fail.
func (c *check) garble(ctx context.Context, suite toolchain.Suite) (sources, tests []sidecopy.File) {
	spared := c.presentProject().Defines(suite)
	for _, path := range c.Dialect.Analyze(suite.Command, "").Paths {
		spared = append(spared, c.files().fromRoot(path))
	}
	var mu sync.Mutex
	// What cannot be read stays as it is, which can only make the command fall short.
	_, _ = ignore.Walk(ctx, c.root, string(c.root), func(path string, entry fs.DirEntry) bool {
		if entry.IsDir() {
			return !toolchain.IsDependencyOrCache(entry.Name())
		}
		name := c.files().fromRoot(path)
		original, changed := c.start.originals[name]
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || original.Kind == event.FileAdded || toolchain.IsRunnerSetting(name) {
			return false
		}
		list := &sources
		isCode := toolchain.IsSource(name) || changed && c.files().isCode(path)
		if toolchain.IsTest(name) {
			list = &tests
		} else if !isCode || slices.Contains(spared, name) {
			return false
		}
		mu.Lock()
		defer mu.Unlock()
		if len(*list) < maxGarbled || changed {
			*list = append(*list, sidecopy.File{Path: path, Mode: info.Mode(), Content: []byte(garbled)})
		}
		return false
	})
	return sources, tests
}
