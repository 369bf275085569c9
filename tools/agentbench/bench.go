package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A bench is what every agent shares: the work, the server and a scratch folder.
type bench struct {
	options
	work    *workload
	server  *server
	scratch string
	// meter is set for an evaluation, and is then what the server serves.
	meter *meter
}

func newBench(o options) (*bench, error) {
	scratch, err := os.MkdirTemp("", "agentbench")
	if err != nil {
		return nil, err
	}
	if o.eval != "" {
		m := newMeter(os.Getenv(relayVariable))
		return &bench{options: o, server: &server{Server: httptest.NewServer(m)}, meter: m, scratch: scratch}, nil
	}
	return &bench{options: o, work: newWorkload(o.seed), server: startServer(), scratch: scratch}, nil
}

func (b *bench) close() error {
	killTree()
	b.server.Close()
	if b.keep {
		log.Print("scratch folder: ", b.scratch)
		return nil
	}
	return os.RemoveAll(b.scratch)
}

func (b *bench) measure(ctx context.Context, agents []agent, scenarios []scenario) (*results, error) {
	r := &results{scenarios: scenarios, realTree: b.tree != ""}
	var subjects []*subject
	for _, a := range agents {
		s, err := b.setUp(ctx, a)
		if err != nil {
			return nil, fmt.Errorf("cannot set up %s: %w", a, err)
		}
		subjects, r.scores = append(subjects, s), append(r.scores, newScore(a, s.warmUp(ctx)))
	}
	for _, sc := range scenarios {
		for range b.runs {
			for i, s := range subjects { // agents alternate, so that they share any noise
				if r.scores[i].failed[sc.name] {
					continue
				}
				start := time.Now()
				metrics, err := sc.run(ctx, s)
				if ctx.Err() != nil {
					return nil, context.Cause(ctx)
				}
				r.scores[i].add(sc.name, metrics, err)
				verdict := "ok"
				if err != nil {
					verdict = err.Error()
				}
				log.Printf("%s %s (%.1fs): %s", s.name, sc, time.Since(start).Seconds(), verdict)
			}
		}
	}
	return r, nil
}

// A subject is an agent with a home and a repository of its own.
type subject struct {
	*bench
	agent
	path, dir, repo string
	environ         []string
}

func (b *bench) locate(a agent) (string, error) {
	pattern, flag := filepath.Join(b.peers, a.bin), "-peers"
	found, _ := filepath.Glob(pattern) // a bad pattern finds nothing
	if a.ours() {
		pattern, flag, found = b.vtcode, "-vtcode", []string{b.vtcode}
	}
	if len(found) > 0 {
		if path, err := filepath.Abs(found[0]); err == nil {
			if path, err = exec.LookPath(path); err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf(`no program at %s; check %s, or run "make bench"`, pattern, flag)
}

func (b *bench) setUp(ctx context.Context, a agent) (*subject, error) {
	path, locateErr := b.locate(a)
	bash, bashErr := exec.LookPath("bash")
	if err := cmp.Or(locateErr, bashErr); err != nil {
		return nil, err
	}
	dir := filepath.Join(b.scratch, a.name)
	home, repo, tmp := filepath.Join(dir, "home"), filepath.Join(dir, "repo"), filepath.Join(dir, "tmp")
	fill := strings.NewReplacer("{url}", b.server.URL, "{home}", home, "{repo}", repo, "{model}", cmp.Or(b.model, model), "{api}", cmp.Or(a.format, b.api)).Replace
	s := &subject{bench: b, agent: a, path: path, dir: dir, repo: repo}
	for _, variable := range slices.Concat(a.env, []string{
		"HOME=" + home, "XDG_CONFIG_HOME=" + home + "/.config", "PWD=" + repo, "TMPDIR=" + tmp,
		"PATH=" + os.Getenv("PATH"), "SHELL=" + bash, "LANG=C.UTF-8", "TERM=xterm-256color",
		"COLORTERM=truecolor", "DO_NOT_TRACK=1", "BENCH_API_KEY=dummy",
	}) {
		s.environ = append(s.environ, fill(variable))
	}

	if b.tree != "" {
		if err := os.CopyFS(filepath.Join(repo, "tree"), os.DirFS(b.tree)); err != nil {
			return nil, fmt.Errorf("cannot copy -tree: %w", err)
		}
	}
	files := map[string]string{filepath.Join(tmp, ".keep"): ""}
	for name, text := range a.files {
		files[filepath.Join(home, name)] = fill(text)
	}
	for name, text := range b.work.files {
		files[filepath.Join(repo, name)] = text
	}
	for path, text := range files {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return nil, err
		}
	}
	// Git would pack a large first commit in the background, during the first run.
	return s, s.shell(ctx, "git init && git config gc.auto 0 && git add -A && git -c user.name=bench -c user.email=bench@localhost commit -qm init")
}

// warmUp takes the costs of a first run, such as migrations and the page cache,
// and returns the agent's version. A failure shows again when it is measured.
func (s *subject) warmUp(ctx context.Context) string {
	o, _ := s.launch(ctx, "version", "--version")
	if s.only != "version" {
		_, _ = s.perform(ctx, "warmup", turn{s.work.read(0)})
	}
	return regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(o.output)
}

func (s *subject) command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env = s.repo, s.environ
	return cmd
}

// shell runs a line in the repository, with no agent in between.
func (s *subject) shell(ctx context.Context, line string) error {
	if _, err := s.command(ctx, "bash", "-c", line).Output(); err != nil {
		return fmt.Errorf("%q failed: %w", line, err)
	}
	return nil
}
