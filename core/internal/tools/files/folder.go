package files

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
	"github.com/vtcode-go/vtcode/core/tool"
)

// List returns the sorted names in a folder that are neither ignored nor hidden.
// That of a folder ends in a slash.
func (c Config) List(ctx context.Context, dir string) (names []string, err error) {
	var mu sync.Mutex
	unreadable, err := ignore.Walk(ctx, c.Workspace, dir, func(path string, entry fs.DirEntry) (enter bool) {
		if c.Hidden != nil && c.Hidden(path) {
			return false
		}
		name := c.Mask.Hide(textfile.Valid(entry.Name()))
		if entry.IsDir() {
			name += "/"
		}
		if strings.ContainsFunc(name, unicode.IsControl) {
			name = strconv.Quote(name)
		}
		mu.Lock()
		defer mu.Unlock()
		names = append(names, name)
		return false
	})
	if len(unreadable) > 0 {
		return nil, fs.ErrPermission
	}
	slices.Sort(names)
	return names, err
}

func (t task) readFolder(ctx context.Context, args readArgs) (event.Result, error) {
	names, err := t.cfg.List(ctx, args.Path)
	if err != nil {
		return event.Result{}, err
	}
	var out strings.Builder
	first := min(args.Offset-1, len(names))
	for i, name := range names[first:] {
		if i == args.Limit || out.Len()+len(name) > textfile.Budget(t.cfg.Window) {
			fmt.Fprintf(&out, "[%d more not shown; continue with offset %d]\n", len(names)-first-i, first+i+1)
			break
		}
		out.WriteString(name + "\n")
	}
	result := tool.Success(out.String())
	result.Header = fmt.Sprintf("a folder of %d, not counting what is ignored", len(names))
	return result, nil
}
