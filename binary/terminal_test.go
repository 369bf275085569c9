//go:build unix

package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vtcode-go/vtcode/core/agenttest"
)

// A pane is a shell in a tmux server of its own, in a scratch world.
type pane struct {
	*testing.T
	*world
	dir, socket string
	control     io.Writer     // takes the attached client's commands
	changed     chan struct{} // gets a value when the pane has printed something
}

func newPane(t *testing.T) *pane {
	if _, err := exec.LookPath("tmux"); err != nil && os.Getenv("VTCODE_TEST_STRICT") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("this test needs tmux")
	}
	t.Parallel()
	p := &pane{T: t, changed: make(chan struct{}, 1)}
	root, err := os.MkdirTemp("", "vt") // a socket's path must be short
	p.check(err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	p.dir, p.socket = filepath.Join(root, "shop"), filepath.Join(root, "tmux")
	p.world, err = newWorld(root)
	p.check(errors.Join(err, os.Mkdir(p.dir, 0o700)))
	t.Cleanup(p.close)
	p.env = append(p.env, "PATH="+os.Getenv("PATH"), "SHELL=/bin/sh", "PS1=$ ", "LC_ALL=C.UTF-8")

	client := p.command("-f", os.DevNull, "-C", "new-session", "-x", "100", "-y", "30", "-c", p.dir, "sh", "-i")
	p.control, err = client.StdinPipe()
	p.check(err)
	out, err := client.StdoutPipe()
	p.check(cmp.Or(err, client.Start()))
	t.Cleanup(func() {
		_ = p.command("kill-server").Run()
		_ = client.Wait()
	})
	lines := bufio.NewReader(out)
	_, err = lines.ReadString('\n') // the server is up
	p.check(err)
	go func() {
		for err := error(nil); err == nil; {
			_, err = lines.ReadString('\n')
			select {
			case p.changed <- struct{}{}:
			default:
			}
		}
	}()
	p.sees("$")
	return p
}

func (p *pane) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *pane) command(args ...string) *exec.Cmd {
	cmd := exec.Command("tmux", append([]string{"-u", "-S", p.socket}, args...)...)
	cmd.Env = p.env
	return cmd
}

func (p *pane) tmux(args ...string) string {
	p.Helper()
	out, err := p.command(args...).CombinedOutput()
	if err != nil {
		p.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return string(out)
}

func (p *pane) press(keys ...string) { p.tmux(append([]string{"send-keys"}, keys...)...) }

// enter types a line. Enter goes with it, as keys that came after would make it a paste.
func (p *pane) enter(line string) { p.press("-l", line+"\r") }

// sees waits until the screen has every text, except those after "!", which it must not have.
func (p *pane) sees(texts ...string) {
	p.Helper()
	for patience := time.After(90 * time.Second); ; {
		screen := p.tmux("capture-pane", "-p")
		if !slices.ContainsFunc(texts, func(text string) bool {
			text, unwanted := strings.CutPrefix(text, "!")
			return strings.Contains(screen, text) == unwanted
		}) {
			return
		}
		select {
		case <-p.changed:
		case <-patience:
			p.Fatalf("waited for %q:\n%s", texts, screen)
		}
	}
}

// choose waits for a dialog to listen, and answers it.
func (p *pane) choose(title string, keys ...string) {
	p.Helper()
	p.sees(title, "Enter chooses")
	for _, key := range keys {
		p.press(key)
	}
}

func (p *pane) model(words ...string) {
	reply, err := agenttest.Parse(words)
	p.check(err)
	p.server.Add(reply)
}

const (
	idle = "Describe a task"
	// launch records the program's ID and status. It needs no sandbox, so every command is asked about.
	launch = `clear; stty -g >../before; sh -c 'echo $$ >../pid; exec vtcode --sandbox off'; echo "status $?"`
)

func (p *pane) start(variables string) {
	p.enter("export VTCODE_TRUST_WORKSPACE=full-auto " + variables + "; " + launch)
	p.sees(idle)
}

func (p *pane) read(path string) string {
	data, err := os.ReadFile(filepath.Join(p.dir, path))
	if !errors.Is(err, fs.ErrNotExist) {
		p.check(err)
	}
	return string(data)
}

func (p *pane) signal(signal syscall.Signal) {
	pid, err := strconv.Atoi(strings.TrimSpace(p.read("../pid")))
	p.check(err)
	p.check(syscall.Kill(pid, signal))
}

// restored waits for the shell, and checks that the terminal is as it was.
func (p *pane) restored() {
	p.Helper()
	p.sees("status ")
	p.enter(`stty -g >../after; echo "saved $?"`)
	p.sees("saved 0")
	modes := p.tmux("display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag} #{wrap_flag}")
	if modes != "0 0 1 1\n" || p.read("../before") != p.read("../after") {
		p.Errorf("the modes are %q, and the line settings went from %q to %q", modes, p.read("../before"), p.read("../after"))
	}
}

const userFile = "../home/.config/vtcode/vtcode.toml"

func TestTerminalOnboardingLeadsToAFirstAnswer(t *testing.T) {
	p := newPane(t)
	// Onboarding looks for local servers, so those are this test's own too.
	absent := httptest.NewServer(http.NotFoundHandler())
	defer absent.Close()
	settings := strings.Replace(p.read(userFile), `provider = "scripted"`, "", 1) + fmt.Sprintf(
		"[provider_overrides]\nollama.base_url = %[1]q\nlmstudio.base_url = %[1]q\nllamacpp.base_url = %[1]q\n", absent.URL)
	p.check(os.WriteFile(filepath.Join(p.dir, userFile), []byte(settings), 0o600))
	p.model("say", "Hello, newcomer.")

	giveKey := func() {
		p.sees("Welcome to vtcode", "a search selects", "!›", "ollama (not running)")
		p.press("scripted")
		p.sees("› scripted")
		p.press("Enter")
		p.sees("Paste the key")
		p.enter(testKey)
		p.sees("Model from scripted")
	}
	// It also starts the other agent programs that it finds, so it is to find none.
	p.enter(`unset SCRIPTED_KEY; program=$(command -v vtcode); vtcode() { PATH=/nonexistent "$program" "$@"; }; ` + launch)
	p.choose("Do you trust this folder?", "Enter")
	p.sees("Welcome to vtcode", "Esc goes back")
	p.press("Escape")
	p.choose("Do you trust this folder?", "Enter")
	giveKey()
	p.press("C-c")
	p.restored()
	if p.read(userFile) != settings {
		t.Error("cancelling saved settings")
	}

	p.enter(launch)
	giveKey()
	p.press("Enter")
	p.sees(idle)
	p.enter("hello")
	p.sees("Hello, newcomer.")
	if saved := p.read(userFile); !strings.Contains(saved, `provider = "scripted"`) || strings.Contains(saved, testKey) {
		t.Errorf("saved:\n%s", saved)
	}
}

func TestTerminalTaskWithAnApprovalAResizeAndAnExit(t *testing.T) {
	p := newPane(t)
	p.model("write", "notes.md", `one\n`, "+", "run", "touch made.md")
	p.model("say", "Both **files** are there, and this sentence is long enough to wrap.")
	p.start("")
	p.enter("make two files")
	p.choose("Run this command?", "Enter")
	p.sees("Created notes.md (+1)", "Ran touch made.md", "Both files are there, and this sentence is long enough to wrap.", "Changed ", idle)
	if title := p.tmux("display", "-p", "#{pane_title}"); title != "vtcode · shop\n" || p.read("notes.md") != "one\n" {
		t.Errorf("the title is %q, and the file has %q", title, p.read("notes.md"))
	}

	_, err := io.WriteString(p.control, "refresh-client -C 40x12\n")
	p.check(err)
	p.sees("\n  sentence is long enough to wrap.\n", "\n"+strings.Repeat("─", 40)+"\n› "+idle)

	p.press("C-d")
	p.sees("Both **files**", "--resume", "status 0")
	p.restored()
}

func TestTerminalMessageTypedAtAnApprovalDeniesIt(t *testing.T) {
	p := newPane(t)
	p.model("run", "echo one >made.md")
	p.model("say", "Stopped.")
	p.start("")
	p.enter("write it")
	p.choose("Run this command?", "no stop")
	p.sees("› no stop")
	p.press("Enter")
	p.sees("denied", "no stop", "Stopped.", idle)
	if p.read("made.md") != "" {
		t.Error("the file was written")
	}
}

func TestTerminalPlanOutlastsAJobAndACrashAndIsApproved(t *testing.T) {
	p := newPane(t)
	p.model("call", "exec_command", `{"cmd": "until [ -e stop ]; do sleep 0.1; done", "yield_time_ms": 250}`)
	p.model("say", "It is up.")
	p.model("say", `<proposed_plan>\n# Greet\n## Summary\nAdd a greeting.\n## Implementation Steps\n`+
		`1. Write the greeting -> files: [hello.md] -> verify: [cat hello.md]\n`+
		`## Test Cases and Validation\nRead it.\n## Assumptions and Defaults\nEnglish.\n</proposed_plan>`)
	p.model("say", "The job has ended.")
	p.model("stall")
	p.start("")
	p.enter("serve")
	p.choose("Run this command?", "Enter")
	p.sees("It is up.", idle)
	p.press("BTab")
	p.sees("vtcode plan")
	p.enter("add a greeting")
	p.sees("Add a greeting.", "!proposed_plan", "Implement this plan?")
	p.check(os.WriteFile(filepath.Join(p.dir, "stop"), nil, 0o600))
	p.sees("The job has ended.", "Implement this plan?")

	p.signal(syscall.SIGKILL)
	p.sees("status 137")
	p.press("-l", "stty sane; clear; vtcode --sandbox off continue\n")
	p.sees("!status 137")
	p.choose("Implement this plan?", "implement", "Enter")
	p.sees("vtcode build", "Plan approved", "▶ Write the greeting")
}

func TestTerminalCancelKeepsTheDraftAndTheQueue(t *testing.T) {
	p := newPane(t)
	p.model("say", "Half a thought", "+", "stall")
	p.start("")
	p.enter("think")
	p.sees("Half a thought", "Esc cancels")
	p.press("-l", "later\t")
	p.sees("queued: later")
	p.press("-l", "a draft")
	p.sees("› a draft")
	p.press("Escape")
	p.sees("Cancelled", "queued: later", "› a draft", "!Esc cancels")
	p.press("M-Up")
	p.sees("› later\n  a draft", "!queued:")
	p.press("C-c", "C-c")
	p.restored()
}

func TestTerminalRewindPutsTheFilesAndTheMessageBack(t *testing.T) {
	p := newPane(t)
	p.model("write", "notes.md", `one\n`)
	p.model("say", "Written.")
	p.start("")
	p.enter("write the notes")
	p.sees("Written.", "Changed notes.md", idle)
	p.press("Escape", "Escape")
	p.choose("which turn?", "1", "Enter")
	p.sees("delete notes.md", "one")
	p.choose("Go back to before turn 1?", "Enter")
	p.sees("Rewound to here", "─\n› write the notes\n─", "!Written.")
	if p.read("notes.md") != "" {
		t.Error("the file is still there")
	}

	p.press("C-u")
	p.enter("/rewind undo")
	p.choose("Go back to before the last rewind?", "Enter")
	p.sees("Written.", "The conversation is back")
}

func TestTerminalCommandIsMovedToTheBackgroundAndStopped(t *testing.T) {
	p := newPane(t)
	p.model("call", "exec_command", `{"cmd": "echo listening; sleep 600", "yield_time_ms": 30000}`)
	p.model("say", "It is up.")
	p.start("")
	p.enter("serve")
	p.sees("Ctrl+B backgrounds")
	p.press("C-b")
	p.sees("It is up.", "Alt+S shows 1 job", idle)
	p.press("M-s")
	p.sees("Background jobs")
	p.press("Enter")
	p.sees("running · echo", "│ listening")
	p.press("C-k")
	p.sees("─ stopped · echo", "│ listening")
}

func TestTerminalIsLentToTheEditorAndTheShell(t *testing.T) {
	p := newPane(t)
	p.check(os.WriteFile(filepath.Join(p.dir, "notes.md"), nil, 0o600))
	p.start(`EDITOR='f() { echo "editing ${1##*/}"; read line; echo "$line" >>"$1"; }; f'`)
	p.press("-l", "draft ")
	p.press("C-g")
	p.sees("editing vtcode-")
	p.enter("and more")
	p.sees("› draft and more")

	p.press("C-u")
	p.enter("!echo see notes.md:1")
	p.sees("│ see notes.md:1")
	before, _, _ := strings.Cut(p.tmux("capture-pane", "-p"), "│ see")
	click := fmt.Sprintf("\x1b[<0;12;%[1]dM\x1b[<0;12;%[1]dm", strings.Count(before, "\n")+1)
	p.press("-l", click+click)
	p.sees("editing notes.md")
	p.enter("noted")
	p.sees(idle)
	if p.read("notes.md") != "noted\n" {
		t.Errorf("the file has %q", p.read("notes.md"))
	}

	p.press("C-z")
	p.restored()
	p.enter("fg")
	p.sees(idle, "│ see notes.md:1")
}

func TestTerminalIsRestoredAfterSIGTERM(t *testing.T) {
	p := newPane(t)
	p.start("")
	p.signal(syscall.SIGTERM)
	p.restored()
}
