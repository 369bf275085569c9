package langserver

import (
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/vtcode-go/vtcode/core/internal/feature"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
	"github.com/vtcode-go/vtcode/core/internal/system/toolchain"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

const (
	maxFileSize = 1 << 20
	// The search for a file's importers ends when it has found or read this many.
	maxImporters, maxSearched = 20, 5000
)

// readText returns the text of a file, or nil if it is missing, binary or too large to check.
func readText(path string) *string {
	f, info, err := textfile.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	if info.Size() > maxFileSize {
		return nil
	}
	data, err := io.ReadAll(textfile.Unmark(f))
	if err != nil || textfile.Binary(data) {
		return nil
	}
	return new(string(data))
}

// importersOf returns the text of files that seem to import the one at path. Most
// servers check only open files, so these are opened to learn what an edit does to them.
func importersOf(ctx context.Context, h *feature.Host, p program, path string) map[string]*string {
	module := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if module == "index" || module == "__init__" || module == "mod" {
		module = filepath.Base(filepath.Dir(path))
	}
	imports := regexp.MustCompile(`\b(import|from|require|include|use|mod)\b.*\b` + regexp.QuoteMeta(textfile.Valid(module)) + `\b`)
	ctx, enough := context.WithCancel(ctx)
	defer enough()
	var mu sync.Mutex
	found, searched := map[string]*string{}, 0
	workspace := h.Env().Workspace()
	_, _ = ignore.Walk(ctx, workspace, string(workspace), func(other string, entry fs.DirEntry) (enter bool) {
		if entry.IsDir() {
			return !h.Hides(other) && !toolchain.IsDependencyOrCache(entry.Name())
		}
		if !entry.Type().IsRegular() || !p.handles(other) || h.Hides(other) {
			return false
		}
		text := readText(other)
		matches := text != nil && strings.Contains(*text, module) && imports.MatchString(*text)
		mu.Lock()
		defer mu.Unlock()
		searched++
		if searched > maxSearched || len(found) == maxImporters {
			enough()
		} else if matches {
			found[other] = text
		}
		return false
	})
	return found
}
