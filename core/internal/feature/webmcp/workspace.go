package webmcp

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
	"github.com/vtcode-go/vtcode/core/internal/tools/permit"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/tool"
)

const (
	maxFileSize = 8 << 20
	maxListed   = 200_000
)

// These match the names of files and folders. A model can be allowed such a
// file, since the user sees it ask; a page never is.
const (
	privateNames = ".git .env .env.* .envrc .ssh .gnupg .aws .kube .netrc _netrc .npmrc .pypirc .pgpass .git-credentials " +
		"credentials.json id_rsa id_dsa id_ecdsa id_ed25519 *.pem *.key *.p12 *.pfx"
	templateNames = ".env*.example .env*.sample .env*.template .env*.dist"
)

// private ignores letter case, as many file systems do, and final dots, as Windows does.
func private(name string) bool {
	name = strings.ToLower(strings.TrimRight(name, ". "))
	matches := func(patterns string) bool {
		for pattern := range strings.FieldsSeq(patterns) {
			if ok, _ := path.Match(pattern, name); ok {
				return true
			}
		}
		return false
	}
	return matches(privateNames) && !matches(templateNames)
}

// A workspace is the root as a page may see it.
type workspace struct {
	root   tool.Workspace
	permit *permit.Policy
	mask   secret.Mask
}

// permits reports whether the model could make such a call unasked.
func (w workspace) permits(tool string, e event.Effect) bool {
	return w.permit.Decide(policy.BeforeCall{Call: event.Call{Name: tool}, Effect: e}).Action == policy.Pass
}

func (w workspace) mayRead(abs string) bool {
	return w.permits("read_file", event.Effect{Class: event.Inspection, Reads: []string{abs}})
}

// locate returns the absolute path of a file that the page may read.
func (w workspace) locate(name string) (string, error) {
	local, err := filepath.Localize(name)
	if err != nil || strings.ContainsFunc(name, unicode.IsControl) {
		return "", denied.errorf("%.200q is not a plain path from the root, such as src/main.go", name)
	}
	abs := w.root.Abs(local)
	switch {
	case slices.ContainsFunc(strings.Split(name, "/"), private):
		return "", denied.errorf("%.200q belongs to Git or may hold credentials", name)
	case len(name) > 4096 || w.root.Resolve(abs) != abs:
		return "", denied.errorf("%.200q leads through a link, or is too long", name)
	case !w.mayRead(abs):
		return "", denied.errorf("the user's rules do not let a page read %.200q", name)
	}
	return abs, nil
}

// list returns, in order, the files that are not ignored and that the page may read.
func (w workspace) list(ctx context.Context) (names []string, truncated bool, err error) {
	if !w.mayRead(string(w.root)) {
		return nil, false, denied.errorf("the user's rules do not let a page read the root")
	}
	var mu sync.Mutex
	names = []string{}
	_, err = ignore.Walk(ctx, w.root, string(w.root), func(abs string, entry fs.DirEntry) bool {
		if private(entry.Name()) || w.permit.Hides(abs) {
			return false
		}
		mu.Lock()
		defer mu.Unlock()
		truncated = len(names) == maxListed
		if !truncated && entry.Type().IsRegular() {
			names = append(names, w.root.Show(abs))
		}
		return !truncated
	})
	slices.Sort(names)
	return names, truncated, err
}

// A file is what a path held when it was read.
type file struct {
	name, abs, data string
	// digest is empty if there is no such file.
	digest string
}

func digestOf(data string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(data))) }

// load reads a file, which need not exist.
func (w workspace) load(name string) (f file, err error) {
	f.name = name
	if f.abs, err = w.locate(name); err != nil {
		return f, err
	}
	opened, info, err := textfile.Open(f.abs)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return f, invalid.errorf("%q: %v", name, textfile.Cause(err))
	}
	defer opened.Close()
	// A running command may have put a link on the path since it was judged.
	if now, err := os.Lstat(f.abs); err != nil || !os.SameFile(info, now) || w.root.Resolve(f.abs) != f.abs {
		return f, stale.errorf("%q changed while it was read; read it again", name)
	}
	data, err := io.ReadAll(io.LimitReader(opened, maxFileSize+1))
	if err != nil {
		return f, fmt.Errorf("%q: %w", name, textfile.Cause(err))
	} else if len(data) > maxFileSize {
		return f, invalid.errorf("%q is over %d MiB, which is more than a page can read", name, maxFileSize>>20)
	}
	f.data = string(data)
	f.digest = digestOf(f.data)
	return f, nil
}

// text returns the content without its byte order mark, in UTF-8.
func (f file) text() (string, error) {
	text, _ := io.ReadAll(textfile.Unmark(strings.NewReader(f.data))) // it is in memory
	switch {
	case f.digest == "":
		return "", notFound.errorf("there is no file %q", f.name)
	case textfile.Binary(text[:min(len(text), textfile.HeadSize)]):
		return "", invalid.errorf("%q is a binary file", f.name)
	}
	return textfile.Valid(string(text)), nil
}

// expect reads a file that must have a digest, or with none must not exist.
func (w workspace) expect(name, digest string) (file, error) {
	f, err := w.load(name)
	if err == nil && f.digest != digest {
		err = stale.errorf("%q is not as the request expects, so nothing was done; read it again", name)
	}
	return f, err
}
