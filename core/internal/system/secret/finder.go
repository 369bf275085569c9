package secret

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/fspath"
	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
	"github.com/vtcode-go/vtcode/core/internal/text/dotenv"
)

const (
	// maxFolders bounds the walk of a workspace, which takes the shallow ones first.
	maxFolders = 2000
	// gitTimeout is how long Git may take to say that it holds a text. After that,
	// the text is a secret.
	gitTimeout = 3 * time.Second
	// skippedFolders hold other people's files, or none that a person wrote.
	skippedFolders = ".git node_modules vendor target .venv venv __pycache__ site-packages"
)

// A Finder collects the secrets of a workspace: what its .env files and key files
// hold, and the tokens that turn up in text. What Git's last commit holds is no
// secret, and neither is what the model wrote itself. It is safe for concurrent use.
type Finder struct {
	workspace string
	env       []string

	mu      sync.Mutex
	folders map[string]listing // in which a file of secrets is looked for
	files   map[string]os.FileInfo
	// judged says of each candidate whether it is a secret. No judgement changes.
	judged map[string]bool
}

// NewFinder returns a finder that has not looked yet. Git runs in the environment env.
func NewFinder(workspace string, env []string) *Finder {
	return &Finder{
		workspace: workspace, env: git.NoFetching(env),
		folders: map[string]listing{workspace: {}, git.Root(workspace): {}}, files: map[string]os.FileInfo{}, judged: map[string]bool{},
	}
}

// Walk finds the folders that hold files of secrets, for [Finder.Read].
func (f *Finder) Walk(ctx context.Context) {
	queue := []string{f.workspace}
	for i := 0; i < len(queue) && ctx.Err() == nil; i++ {
		entries, _ := os.ReadDir(queue[i])
		for _, entry := range entries {
			if !entry.IsDir() && holdsSecrets(entry.Name()) {
				f.watch(queue[i])
			} else if entry.IsDir() && len(queue) < maxFolders && !anyOf(skippedFolders, func(name string) bool { return name == entry.Name() }) {
				queue = append(queue, filepath.Join(queue[i], entry.Name()))
			}
		}
	}
}

// Follow adds the folders of the files of secrets that a text names, which finds
// those that are new, deep or elsewhere. A relative name is taken from dir.
func (f *Finder) Follow(text, dir, home string) {
	if !strings.Contains(text, ".env") {
		return
	}
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return c <= ' ' || strings.ContainsRune("\"'`:;,=()<>|&", c) }) {
		if !isDotenv(filepath.Base(word)) {
			continue
		}
		if rest, ok := strings.CutPrefix(strings.Replace(word, "$HOME/", "~/", 1), "~/"); ok {
			word = filepath.Join(home, rest)
		} else if !filepath.IsAbs(word) {
			word = filepath.Join(dir, word)
		}
		if matches, _ := filepath.Glob(word); len(matches) > 0 {
			for _, match := range matches {
				f.watch(filepath.Dir(match))
			}
		}
	}
}

func (f *Finder) watch(folder string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.folders[folder] = listing{}
}

// A listing has the files of a folder that may hold secrets.
type listing struct {
	paths []string
	// folder is as it was when listed. It is nil if it had only just changed, as
	// it could then change again and keep its time.
	folder os.FileInfo
}

// list returns the files in a folder that may hold secrets. The caller holds f.mu.
func (f *Finder) list(folder string) []string {
	info, err := os.Stat(folder)
	if err != nil {
		return nil
	}
	if last := f.folders[folder]; sameVersion(last.folder, info) {
		return last.paths
	}
	var now listing
	if time.Since(info.ModTime()) > fspath.CoarsestTick {
		now.folder = info
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if holdsSecrets(entry.Name()) {
			now.paths = append(now.paths, filepath.Join(folder, entry.Name()))
		}
	}
	f.folders[folder] = now
	return now.paths
}

func sameVersion(old, info os.FileInfo) bool {
	return old != nil && old.Size() == info.Size() && old.ModTime().Equal(info.ModTime()) && os.SameFile(old, info)
}

func isDotenv(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env")
}

func holdsSecrets(name string) bool {
	return isDotenv(name) || strings.HasPrefix(name, "id_") && filepath.Ext(name) == "" ||
		slices.Contains([]string{".pem", ".key", ".p8"}, filepath.Ext(name))
}

// Read returns the new secrets in the files that are new or have changed. written
// is what the model has just written, in which there is none.
func (f *Finder) Read(ctx context.Context, written string) (keys []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, folder := range slices.Sorted(maps.Keys(f.folders)) {
		var examples, changed []string
		for _, path := range f.list(folder) {
			switch {
			case dotenv.IsTemplate(path):
				examples = append(examples, path)
			case f.hasChanged(path):
				changed = append(changed, path)
			}
		}
		for _, path := range changed {
			keys = append(keys, f.readFile(ctx, path, examples, written)...)
		}
	}
	return keys
}

func (f *Finder) hasChanged(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	old := f.files[path]
	f.files[path] = info
	return !sameVersion(old, info)
}

func (f *Finder) readFile(ctx context.Context, path string, examples []string, written string) (keys []string) {
	found := inFile(path, readText(path))
	if len(found) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	committed, _ := git.Repo{Dir: filepath.Dir(path), Env: f.env}.Output(ctx, "cat-file", "blob", "HEAD:./"+filepath.Base(path))
	public := inFile(path, string(smallfile.Text(committed)))
	for _, example := range examples {
		public = append(public, inFile(example, readText(example))...)
	}
	for _, key := range found {
		if _, known := f.judged[key]; !known && maskable(key) && !slices.Contains(public, key) {
			if f.judged[key] = !strings.Contains(written, key); f.judged[key] {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func readText(path string) string {
	data, _ := smallfile.Read(path)
	return string(smallfile.Text(data))
}

// inFile returns what looks like a secret in the text of the file at path.
func inFile(path, text string) []string {
	keys := Scan(text)
	if !isDotenv(filepath.Base(path)) {
		return keys
	}
	assignments, _ := dotenv.Parse(text)
	for _, a := range assignments {
		if strings.HasPrefix(a.Value, "${") || strings.HasPrefix(a.Value, "$(") {
			continue
		}
		keys = append(keys, InVariable(a.Name, a.Value)...)
		if len(a.Value) >= 2*shortestRandom && !strings.ContainsAny(a.Value, " .:-") && !filepath.IsAbs(a.Value) && looksRandom(a.Value) {
			keys = append(keys, a.Value)
		}
	}
	return keys
}

// Trust notes that the tokens in a text are the model's own, and no secrets.
func (f *Finder) Trust(written string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, key := range Scan(written) {
		if _, known := f.judged[key]; !known {
			f.judged[key] = false
		}
	}
}

// Inspect returns the new secrets among the tokens and private keys in a text.
func (f *Finder) Inspect(ctx context.Context, text string) []string {
	found := Scan(text)
	f.mu.Lock()
	defer f.mu.Unlock()
	found = slices.DeleteFunc(found, func(key string) bool { _, known := f.judged[key]; return known })
	if len(found) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	repo := git.Repo{Dir: git.Root(f.workspace), Env: f.env, Input: strings.Join(found, "\n")}
	committed, _ := repo.Output(ctx, "grep", "-I", "--no-color", "--no-line-number", "--no-column", "-hoFf", "-", "HEAD")
	for _, key := range found {
		f.judged[key] = true
	}
	for key := range strings.FieldsSeq(string(committed)) {
		if slices.Contains(found, key) {
			f.judged[key] = false
		}
	}
	return slices.DeleteFunc(found, func(key string) bool { return !f.judged[key] })
}
