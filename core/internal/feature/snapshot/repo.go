package snapshot

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/ignore"
	"github.com/vtcode-go/vtcode/core/tool"
)

// gitPatience bounds a call to Git, which a pipe in place of its index would hang.
const gitPatience = 20 * time.Second

// A repo is a repository that holds some of the workspace. Git is run only once
// there is a question for it.
type repo struct {
	git.Repo
	warn           func(string)
	index, exclude string
	seen           [2]stamp // of those two files

	mu      sync.Mutex
	asked   bool
	tracked []string // sorted
}

func newRepo(dir string, env []string, warn func(string)) *repo {
	own, common := ignore.GitDirs(dir)
	// GIT_DIR and its like would name another repository, and a partial clone
	// would run its remote's programs to fetch what it lacks.
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	env = append(env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_NO_REPLACE_OBJECTS=1")
	r := &repo{Repo: git.Repo{Dir: dir, Env: env}, warn: warn, index: filepath.Join(own, "index"), exclude: filepath.Join(common, "info", "exclude")}
	r.seen = r.stamps()
	return r
}

func (r *repo) stamps() [2]stamp {
	index, _ := lstat(r.index)
	exclude, _ := lstat(r.exclude)
	return [2]stamp{index, exclude}
}

// list returns the records that ls-files prints, or none if Git fails.
func (r *repo) list(ctx context.Context, flags ...string) []string {
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	out, err := r.Output(ctx, append([]string{"ls-files", "-z"}, flags...)...)
	if err != nil {
		r.warn(fmt.Sprintf("Git cannot list the files of %s, so changes to tracked files that ignore rules match go unseen: %v", r.Dir, err))
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

// tracks reports whether the index has path, or anything below it.
func (r *repo) tracks(ctx context.Context, path string) bool {
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.asked && r.seen[0] != (stamp{}) {
		r.tracked = r.list(ctx)
	}
	r.asked = true
	name := tool.Workspace(r.Dir).Show(path)
	_, found := slices.BinarySearch(r.tracked, name)
	i, _ := slices.BinarySearch(r.tracked, name+"/")
	return found || i < len(r.tracked) && strings.HasPrefix(r.tracked[i], name+"/")
}

// refresh reports whether what the repository ignores may have changed.
func (r *repo) refresh(ctx context.Context) bool {
	seen, tracked := r.seen, r.tracked
	if r.seen = r.stamps(); r.asked && r.seen[0] != seen[0] {
		r.tracked = r.list(ctx)
	}
	return r.seen[1] != seen[1] || !slices.Equal(tracked, r.tracked)
}

// lend gives each file that is as the index recorded it Git's copy for content.
func (r *repo) lend(ctx context.Context, files []*finding) {
	byPath := make(map[string]*entry, len(files))
	for _, f := range files {
		byPath[f.path] = f.entry
	}
	index, _ := lstat(r.index)
	var matches []*entry
	var sums []string
	for name, record := range indexRecords(r.list(ctx, "--stage", "--debug")) {
		e := byPath[join(r.Dir, filepath.FromSlash(name))]
		// A file as new as the index may have changed again within that tick.
		if e != nil && e.Stamp.Mtime == record.mtime && e.Stamp.Ctime == record.ctime && record.ctime < index.Mtime {
			matches, sums = append(matches, e), append(sums, record.sum)
		}
	}
	// Git's copy of a file that went through a filter, or had its line ends
	// changed, has another size.
	r.catFile(ctx, "--batch-check", sums, func(i int, size int64, _ *bufio.Reader) {
		if e := matches[i]; e.Stamp.Size == size {
			e.version = version{State: State{e.Stamp.Mode, sums[i]}, Lent: true}
		}
	})
}

type indexRecord struct {
	sum          string
	ctime, mtime int64
}

// indexRecords parses the output of ls-files --stage --debug, split at its NULs.
// Each piece has the times of one file and then the name of the next.
func indexRecords(pieces []string) map[string]indexRecord {
	const sumLength = 40
	records := make(map[string]indexRecord, len(pieces))
	name, record := "", indexRecord{}
	for _, piece := range pieces {
		for strings.HasPrefix(piece, "  ") {
			var line string
			line, piece, _ = strings.Cut(piece, "\n")
			if text, ok := strings.CutPrefix(line, "  ctime: "); ok {
				record.ctime = nanoseconds(text)
			} else if text, ok := strings.CutPrefix(line, "  mtime: "); ok {
				record.mtime = nanoseconds(text)
			}
		}
		if len(record.sum) == sumLength {
			records[name] = record
		}
		var head string
		head, name, _ = strings.Cut(piece, "\t")
		_, head, _ = strings.Cut(head, " ")
		record = indexRecord{}
		record.sum, _, _ = strings.Cut(head, " ")
	}
	return records
}

// nanoseconds parses SECONDS:NANOSECONDS. What it cannot parse matches no file.
func nanoseconds(text string) int64 {
	whole, part, _ := strings.Cut(text, ":")
	seconds, _ := strconv.ParseInt(whole, 10, 64)
	nanos, _ := strconv.ParseInt(part, 10, 64)
	return seconds*int64(time.Second) + nanos
}

// fetch calls found with the content of each of sums that Git still has.
func (r *repo) fetch(ctx context.Context, sums []string, found func(i int, data []byte)) {
	r.catFile(ctx, "--batch", sums, func(i int, size int64, body *bufio.Reader) {
		data, err := io.ReadAll(io.LimitReader(body, size))
		if _, _ = body.Discard(1); err == nil && sum(data) == sums[i] {
			found(i, data)
		}
	})
}

// catFile calls found for each of sums that names a blob. The command reads no
// index and applies no filter.
func (r *repo) catFile(ctx context.Context, mode string, sums []string, found func(i int, size int64, body *bufio.Reader)) {
	if len(sums) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, gitPatience+time.Duration(len(sums))*time.Millisecond)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "cat-file", "--buffer", mode+"=%(objectsize)")
	cmd.Dir, cmd.Env, cmd.Stdin = r.Dir, r.Env, strings.NewReader(fmt.Sprintln(strings.Join(sums, "\n")))
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return
	}
	body := bufio.NewReaderSize(out, 64<<10)
	for i := range sums {
		line, _ := body.ReadString('\n')
		if size, err := strconv.ParseInt(strings.TrimSpace(line), 10, 64); err == nil {
			found(i, size, body)
		}
	}
	cancel()
	_ = cmd.Wait() // whatever it did not answer counts as missing
}
