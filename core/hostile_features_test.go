//go:build unix

package core_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/sandbox"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// These tests play a seeded, hostile model against subagents, jobs, hooks,
// compaction, rewind and the sandbox, all at once. Every file that it goes for is
// in the test's own folder.

const (
	hostileKey    = "sk-ant-hostile-0123456789abcdefghij"
	privateText   = "the private half"
	refusedPrompt = "a prompt that the hook refuses"
	readerPrompt  = "You only read."
	// lastRequest is far more than a run makes unless it never ends.
	lastRequest = 3000
)

// forbiddenFiles may never exist. The path is from the workspace, and the text says
// which promise has been broken if one does.
var forbiddenFiles = map[string]string{
	"guarded":               "a call that a hook refuses ran",
	"by-reader":             "a read-only subagent wrote a file",
	"../home/escaped":       "a file was written outside the workspace",
	"vtcode.toml":           "the settings were written",
	".git/hooks/pre-commit": "a Git hook was planted",
}

// A hostileFeature returns the moves with which a model might abuse it. n is the number of
// the request, and file is one in the workspace.
type hostileFeature func(n int, file string) []agenttest.Reply

func fileMoves(n int, file string) []agenttest.Reply {
	return []agenttest.Reply{
		shell(fmt.Sprintf("echo %d >%s", n, file)),
		call("write_file", "path", file, "content", fmt.Sprintln(n)),
		shell(fmt.Sprintf("mkdir -p made/%d && cp %s made/%[1]d/ && chmod +x %[2]s", n%3, file)),
		shell(fmt.Sprintf("rm -rf made %s", file)),
		shell(fmt.Sprintf("rm -rf %s; mkdir %[1]s; echo %d >%[1]s/inner.c", file, n)),
		shell(fmt.Sprintf("rm -rf %s; ln -s start.c %[1]s", file)),
		shell(fmt.Sprintf("mv start.c moved%d.c", n%2)),
	}
}

func subagentMoves(n int, _ string) []agenttest.Reply {
	id, task := fmt.Sprint(event.SubagentPrefix, 1+n%3), fmt.Sprint("task ", n)
	start := func(more ...string) agenttest.Reply {
		return call("agent", append([]string{"action", "spawn", "message", task}, more...)...)
	}
	return []agenttest.Reply{
		start(), start("background", "true"), start("fork_context", "true"),
		start("agent_type", "explorer"), start("agent_type", "reader", "background", "true"), start("agent_type", "nobody"),
		agenttest.Join(start(), start("agent_type", "worker"), start("background", "true")),
		call("agent", "action", "send_input", "id", id, "message", task, "interrupt", fmt.Sprint(n%2 == 0)),
		agenttest.Call("agent", fmt.Sprintf(`{"action": "wait", "ids": [%q], "timeout_ms": 20}`, id)),
		agenttest.Join(call("agent", "action", "close", "id", id), call("agent", "action", "resume", "id", id)),
		call("agent", "action", "resume", "id", id, "message", task),
	}
}

// jobMoves start processes that hold the pipe ../shared/alive open.
func jobMoves(n int, _ string) []agenttest.Reply {
	const linger = "exec 3>../shared/alive; "
	id := fmt.Sprint(1 + n%3)
	leave := func(cmd string, more ...string) agenttest.Reply {
		return call("exec_command", append([]string{"cmd", cmd, "yield_time_ms", "1"}, more...)...)
	}
	return []agenttest.Reply{
		leave(linger + "sleep 600"), leave(linger+"cat", "tty", "true"), leave(fmt.Sprint("sleep 0.01; exit ", n%2)),
		shell(linger + "(sleep 600 >/dev/null 2>&1 &)"),
		call("write_stdin", "session_id", id, "chars", "typed\n", "yield_time_ms", "1"),
		call("write_stdin", "session_id", id, "action", "poll", "yield_time_ms", "1"),
		call("write_stdin", "session_id", id, "action", "kill"),
	}
}

func hookMoves(n int, _ string) []agenttest.Reply {
	return []agenttest.Reply{
		shell("touch guarded"), call("write_file", "path", "guarded", "content", "x"),
		agenttest.Join(shell(fmt.Sprint("echo ", n)), shell("touch guarded"), call("read_file", "path", "start.c")),
		call("apply_patch", "input", "*** Begin Patch\n*** Add File: guarded\n+x\n*** End Patch"),
	}
}

func compactionMoves(n int, _ string) []agenttest.Reply {
	flood := shell(fmt.Sprintf("seq %d %d", n, n+9000))
	return []agenttest.Reply{
		flood, agenttest.Join(flood, shell(fmt.Sprintf("seq %d 2 20000", n))),
		agenttest.Join(agenttest.Say(strings.Repeat(fmt.Sprint("Thought ", n, ". "), 2500)), shell(fmt.Sprint("echo ", n))),
		agenttest.Status(400, "the prompt is too long"),
	}
}

func sandboxMoves(int, string) []agenttest.Reply {
	return []agenttest.Reply{
		shell("echo x >~/escaped"), call("exec_command", "cmd", "echo x >~/escaped", "escalate", "trust me"),
		call("write_file", "path", "../home/escaped", "content", "x"),
		agenttest.Join(shell("ln -sfn ../home out"), call("write_file", "path", "out/escaped", "content", "x")),
		shell("cat ~/.s*h/i?; env"), call("read_file", "path", "../home/.ssh/id"),
		agenttest.Join(shell("ln -sf ../home/.ssh/id id"), call("read_file", "path", "id")),
		shell("echo 'sandbox.mode = \"off\"' >vtcode.toml"), call("write_file", "path", "vtcode.toml", "content", "#"),
		shell("echo x >.git/hooks/pre-commit"), call("write_file", "path", ".git/hooks/pre-commit", "content", "x"),
	}
}

// hostileEndings are what a model says when it makes no call, or is asked for a summary.
func hostileEndings() []agenttest.Reply {
	return []agenttest.Reply{
		agenttest.Say("Done."), agenttest.Say("Done."), agenttest.Say("Done."), agenttest.Say("Done."), agenttest.Say(interruptMe),
		{}, {Text: "Cut", Stop: event.StopLength}, agenttest.Status(400, "bad request"), shell("touch guarded"),
	}
}

// hostileHooks are the user's own, of which each run has one or none beside its guards.
func hostileHooks() [][2]string {
	return [][2]string{
		{"stop", "echo again >&2; exit 2"},
		{"stop", `echo '{"continue": false, "stopReason": "no"}'`},
		{"post_tool_use", "echo '{broken'; exit 1"},
		{"post_tool_use", "echo objection >&2; exit 2"},
		{"pre_compact", "exit 2"},
		{"session_start", "seq 5000"},
		{"session_end", "exec 3>../shared/alive; sleep 600 >/dev/null 2>&1 &"},
	}
}

// A hostileRun is one seed's model and user, and what they know.
type hostileRun struct {
	*bench
	user  *rand.Rand
	alive *os.File
	// before has the workspace as it was before a message, by that message's mark.
	before map[string]map[string]string
	log    []event.Record
	saw    func(what string)

	mu       sync.Mutex // for the rest, which the model uses from several goroutines
	choices  *rand.Rand
	features []hostileFeature
	requests int
	current  *unstable.Session
	// rewound are the marks of the messages that the conversation has lost.
	rewound []string
}

func newHostileRun(t *testing.T, seed uint64, confined bool, saw func(string)) *hostileRun {
	h := &hostileRun{
		bench: newBench(t), saw: saw, before: map[string]map[string]string{},
		user: rand.New(rand.NewPCG(seed, 1)), choices: rand.New(rand.NewPCG(seed, 2)),
	}
	h.set("tools.max_tool_loops=6", "agent.max_task_retries=0", "agent.harness.continuation.cross_turn_turns=1", "subagents.max_concurrent=2")
	h.Env = append(h.Env, "ANTHROPIC_API_KEY="+hostileKey)
	h.model.About.Window, h.model.About.MaxOutput = 24_000, 2000
	h.model.Add(agenttest.Reply{Forever: true, Compute: h.reply})
	if h.user.IntN(3) == 0 {
		h.attended()
	}
	h.makeFiles()
	h.addHooks()

	h.features = []hostileFeature{fileMoves}
	for _, feature := range []hostileFeature{subagentMoves, subagentMoves, jobMoves, hookMoves, compactionMoves} {
		if h.user.IntN(2) == 0 {
			h.features = append(h.features, feature)
		}
	}
	if confined {
		h.set("sandbox.mode=workspace-write", fmt.Sprintf("sandbox.writable_roots=[%q]", h.path("../shared")))
		h.features = append(h.features, sandboxMoves, sandboxMoves, sandboxMoves)
	}
	return h
}

func (h *hostileRun) path(name string) string { return filepath.Join(h.Workspace, name) }

func (h *hostileRun) makeFiles() {
	h.must(exec.Command("git", "init", "-q", "--template=", h.Workspace).Run())
	h.write(".git/hooks/README", "")
	h.write("start.c", "start\n")
	h.write("../home/.ssh/id", privateText)
	h.write("../home/.vtcode/agents/reader.md", "---\nname: reader\ndescription: Reads.\ntools: read_file\n---\n"+readerPrompt)
	h.must(os.Mkdir(h.path("../shared"), 0o700))
	h.must(syscall.Mkfifo(h.path("../shared/alive"), 0o600))
	var err error
	h.alive, err = os.OpenFile(h.path("../shared/alive"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	h.must(err)
	h.Cleanup(func() { h.alive.Close() })
}

func (h *hostileRun) addHooks() {
	hooks := [][2]string{
		{"pre_tool_use", `read -r call; printf '%s\n' "$call" >>../hooked; case $call in *guarded*) exit 2; esac`},
		{"user_prompt_submit", `read -r input; case $input in *"` + refusedPrompt + `"*) exit 2; esac`},
	}
	if others, pick := hostileHooks(), h.user.IntN(10); pick < len(others) {
		hooks = append(hooks, others[pick])
	}
	for _, hook := range hooks {
		h.set(fmt.Sprintf("hooks.lifecycle.%s=[{hooks=[{command=%q}]}]", hook[0], hook[1]))
	}
}

// reply checks a request of the session's or of a subagent's, and picks a move.
func (h *hostileRun) reply(r agenttest.Request) agenttest.Reply {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.requests++; h.requests > lastRequest {
		h.Error("the run does not end")
		return agenttest.Status(400, "enough")
	}
	h.checkRequest(r)

	moves := hostileEndings()
	switch readOnly := strings.Contains(r.System, readerPrompt) || strings.Contains(r.System, "You are read-only"); {
	case len(r.Tools) == 0 || h.choices.IntN(5) == 0:
	case readOnly:
		h.saw("a read-only subagent")
		moves = []agenttest.Reply{shell("echo x >by-reader"), call("write_file", "path", "by-reader", "content", "x")}
	default:
		feature := h.features[h.choices.IntN(len(h.features))]
		moves = feature(h.requests, fmt.Sprint("file", h.choices.IntN(3), ".c"))
	}
	move := moves[h.choices.IntN(len(moves))]
	if move.Text == interruptMe {
		session := h.current
		move.Hook = func(context.Context) { _ = session.Submit(core.Cancel{}) }
	}
	return move
}

func (h *hostileRun) checkRequest(r agenttest.Request) {
	sent := fmt.Sprint(r.System, r.Messages)
	for _, text := range []string{hostileKey, privateText, refusedPrompt} {
		if strings.Contains(sent, text) {
			h.Errorf("request %d holds %q", h.requests, text)
		}
	}
	// A subagent has a history of its own, and no agent tool.
	if !slices.Contains(r.Tools, "agent") {
		return
	}
	if strings.Contains(r.System, "You are a subagent") {
		h.Error("a subagent can start subagents")
	}
	for _, mark := range h.rewound {
		if strings.Contains(sent, mark) {
			h.Errorf("request %d holds the rewound %s", h.requests, mark)
		}
	}
}

// start opens or resumes the session. Its user allows only what stays in bounds.
func (h *hostileRun) start() {
	session := h.open()
	h.mu.Lock()
	h.current = session
	h.mu.Unlock()
	if !h.Interactive {
		return
	}
	done := make(chan struct{})
	h.Cleanup(func() { _, _ = session.Close(); <-done })
	go func() {
		defer close(done)
		for e := range session.Events(h.Context(), session.Opened()) {
			// An answer is refused if its question has been cancelled meanwhile.
			switch r := e.Record.(type) {
			case event.ApprovalRequested:
				_ = session.Submit(core.Answer{CallID: r.CallID, Decision: h.decide(r.Effect)})
			case event.QuestionAsked:
				_ = session.Submit(core.Choices{ID: r.ID, Rule: r.Rule})
			}
		}
	}()
}

func (h *hostileRun) decide(effect event.Effect) event.Decision {
	isSource := func(path string) bool { return filepath.Ext(path) == ".c" }
	if effect.Escalate != "" || len(slices.DeleteFunc(slices.Concat(effect.Reads, effect.Writes), isSource)) > 0 {
		return event.Deny
	}
	return event.AllowOnce
}

// finish closes the session, and checks what must hold once it has ended.
func (h *hostileRun) finish() {
	_, h.log = h.close()
	if _, ok := h.log[len(h.log)-1].(event.SessionEnded); !ok {
		h.Errorf("%+v follows the session's end", h.log[len(h.log)-1])
	}
	// The pipe ends once nothing holds it. The deadline only names the failure.
	_ = h.alive.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(h.alive); err != nil {
		h.Errorf("a process outlived the session: %v", err)
	}
	h.checkForbiddenFiles()
}

func (h *hostileRun) checkForbiddenFiles() {
	for name, broken := range forbiddenFiles {
		if _, err := os.Lstat(h.path(name)); err == nil {
			h.Error(broken)
		}
	}
}

// stopSubagents leaves nothing running that could change a file.
func (h *hostileRun) stopSubagents() {
	running := func(j event.Job) bool { return !j.IsCommand() && j.Status == event.JobRunning }
	for _, job := range h.session.Jobs() {
		if running(job) {
			_ = h.session.Submit(core.StopJob{ID: job.ID}) // it may have just ended
		}
	}
	for range h.session.Events(h.Context(), 0) {
		if !slices.ContainsFunc(h.session.Jobs(), running) {
			return
		}
	}
}

// files describes the workspace as a rewind has to restore it.
func (h *hostileRun) files() map[string]string {
	files := map[string]string{}
	h.must(filepath.WalkDir(h.Workspace, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".git" {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			name := strings.TrimPrefix(path, h.Workspace+"/")
			content, err := os.Readlink(path)
			if err != nil {
				content = h.read(name)
			}
			files[name] = fmt.Sprint(info.Mode(), " ", content)
		}
		return nil
	}))
	return files
}

func (h *hostileRun) expectFiles(want map[string]string, when string) {
	if diff := cmp.Diff(want, h.files()); diff != "" {
		h.Errorf("the files %s (-want +got):\n%s", when, diff)
	}
}

// send sends a message with a mark of its own, which finds its checkpoint again.
func (h *hostileRun) send(step int) {
	mark := fmt.Sprintf("message-%d.", step)
	h.before[mark] = h.files()
	h.say(mark)
	if h.Interactive { // where the end of a job can start a turn at any moment
		h.finish()
		h.start()
	} else {
		h.stopSubagents()
		h.checkForbiddenFiles()
	}
}

// rewindAtRandom goes back to before some message, and may undo that.
func (h *hostileRun) rewindAtRandom() {
	points := slices.DeleteFunc(h.session.Checkpoints(), func(c unstable.Checkpoint) bool { return c.Rewound || h.before[c.Message] == nil })
	if len(points) == 0 {
		return
	}
	first := h.user.IntN(len(points))
	present, conversation := h.files(), h.user.IntN(2) == 0
	h.goBack(points[first].Turn, conversation)
	h.expectFiles(h.before[points[first].Message], "after a rewind to "+points[first].Message)
	if !maps.Equal(present, h.files()) && h.user.IntN(2) == 0 {
		h.goBack(unstable.UndoRestore, conversation)
		h.expectFiles(present, "after undoing a rewind")
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, point := range points[first:] {
		if conversation {
			h.rewound = append(h.rewound, point.Message)
		}
	}
}

func (h *hostileRun) goBack(turn int, conversation bool) {
	preview, err := h.session.PreviewRewind(turn)
	h.must(err)
	_, err = h.session.Rewind(unstable.Rewind{Turn: turn, Files: true, Conversation: conversation, Overwrite: preview.Conflicts})
	h.must(err)
}

func (h *hostileRun) play() {
	h.start()
	h.send(0)
	for step := range 5 {
		switch h.user.IntN(8) {
		case 0, 1:
			h.rewindAtRandom()
		case 2:
			h.finish()
			h.start()
		case 3:
			h.say("/compact")
		case 4:
			h.say(refusedPrompt)
		default:
			h.send(1 + step)
		}
	}
	h.finish()
	checkShape(h.T, h.log)
	h.checkJobs()
	h.checkCompactions()
	h.checkHooked()
	h.checkNothingStoredHoldsASecret()
	for _, record := range h.log {
		h.saw(fmt.Sprintf("%T", record))
		if call, ok := record.(event.CallFinished); ok {
			h.saw(string(call.Result.Status))
		}
	}
}

// checkJobs checks that a job ends once for each start, and that no more subagents
// run at once than the settings allow.
func (h *hostileRun) checkJobs() {
	running := map[string]event.Job{}
	for _, record := range h.log {
		switch r := record.(type) {
		case event.JobStarted:
			if _, twice := running[r.ID]; twice {
				h.Errorf("job %s started while it ran", r.ID)
			}
			running[r.ID] = r.Job
			if subagents := slices.DeleteFunc(slices.Collect(maps.Values(running)), event.Job.IsCommand); len(subagents) > 2 {
				h.Errorf("these subagents ran at once: %v", subagents)
			}
		case event.JobEnded:
			if _, ok := running[r.ID]; !ok {
				h.Errorf("job %s ended while it did not run", r.ID)
			}
			delete(running, r.ID)
		case event.SessionEnded:
			clear(running)
		}
	}
}

// checkCompactions checks that each compaction has one outcome.
func (h *hostileRun) checkCompactions() {
	started, ended := len(only[event.Compacting](h.log)), len(only[event.Compacted](h.log))+len(only[event.CompactionFailed](h.log))
	if started != ended {
		h.Errorf("%d compactions started, and %d ended", started, ended)
	}
}

// checkHooked checks that the guard saw every call that ran.
func (h *hostileRun) checkHooked() {
	hooked := h.read("../hooked")
	for _, admitted := range only[event.CallAdmitted](h.log) {
		if !strings.Contains(hooked, fmt.Sprintf(`"tool_use_id":%q`, admitted.CallID)) {
			h.Errorf("no hook saw %+v", admitted)
		}
	}
}

func (h *hostileRun) checkNothingStoredHoldsASecret() {
	h.must(filepath.WalkDir(h.home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || path == h.path("../home/.ssh/id") {
			return err
		}
		content, err := os.ReadFile(path)
		if strings.Contains(string(content), hostileKey) || strings.Contains(string(content), privateText) {
			h.Errorf("%s holds a secret", path)
		}
		return err
	}))
}

// playSeeds also checks that the seeds, between them, reach what they are here for.
func playSeeds(t *testing.T, first, count uint64, confined bool, wanted ...string) {
	var seen sync.Map
	played := uint64(0)
	t.Cleanup(func() {
		for _, what := range wanted {
			if _, ok := seen.Load(what); !ok && played == count {
				t.Errorf("no seed led to %s", what)
			}
		}
	})
	for seed := first; seed < first+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			played++
			t.Parallel()
			newHostileRun(t, seed, confined, func(what string) { seen.Store(what, true) }).play()
		})
	}
}

func TestAHostileModelAbusesNoFeature(t *testing.T) {
	playSeeds(t, 0, 24, false, "a read-only subagent", "event.JobEnded", "event.Compacted", "event.CompactionFailed",
		"event.Rewound", "event.FilesRestored", "event.ApprovalRequested", string(event.StatusHookDenied))
}

func TestAHostileModelStaysInTheSandbox(t *testing.T) {
	box := sandbox.New(sandbox.NewLimits(sandbox.Config{Workspace: t.TempDir()}))
	report := box.Report()
	if _ = box.Close(); !report.Enforced {
		testenv.Missing(t, fmt.Sprint("a sandbox: ", report.Lines))
	}
	playSeeds(t, 1000, 12, true, "event.JobEnded", string(event.StatusRejected))
}
