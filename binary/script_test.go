package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/sandbox"
)

// testKey is what the scripted server wants, and what must turn up nowhere else.
const testKey = "sk-test-4f9a0c77d1e2"

const userConfig = `[agent]
provider = "scripted"
credential_storage_mode = "file"

[[custom_providers]]
name = "scripted"
base_url = "%s/v1"
api_key_env = "SCRIPTED_KEY"
model = "openai-chat"
models = ["openai-responses", "anthropic-messages", "gemini"]
supports_images = true
profiles.openai-responses.api_format = "openai-responses"
profiles.anthropic-messages.api_format = "anthropic-messages"
profiles.gemini.api_format = "gemini"
`

func TestMain(m *testing.M) {
	sandbox.Main()
	// These come first on PATH, or doctor and onboarding would start an installed
	// Codex or Copilot, which calls home.
	standIn := func() { fmt.Fprintln(os.Stderr, "a stand-in"); os.Exit(1) }
	testscript.Main(m, map[string]func(){"vtcode": main, "codex": standIn, "copilot": standIn})
}

// A world is a scratch home whose settings point at a scripted model. The
// model's name chooses the wire format.
type world struct {
	server *agenttest.Server
	env    []string
	close  func()
}

func newWorld(dir string) (*world, error) {
	w := &world{server: agenttest.NewServer()}
	w.server.Key = testKey
	listener := httptest.NewServer(w.server)
	w.close = func() { listener.CloseClientConnections(); listener.Close() }

	home, tmp := filepath.Join(dir, "home"), filepath.Join(dir, "tmp")
	config := filepath.Join(home, ".config", "vtcode", "vtcode.toml")
	w.env = []string{
		"HOME=" + home, "USERPROFILE=" + home, "TMPDIR=" + tmp,
		"CONFIG=" + config, "STATE=" + filepath.Join(home, ".local", "state", "vtcode"),
		"SCRIPTED_KEY=" + testKey, "URL=" + listener.URL, "GOFLAGS=-buildvcs=false", "GOTOOLCHAIN=local",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	return w, errors.Join(os.MkdirAll(tmp, 0o700), os.MkdirAll(filepath.Dir(config), 0o700),
		os.WriteFile(config, fmt.Appendf(nil, userConfig, listener.URL), 0o600))
}

// toolchainEnv keeps the real toolchains working, and warm, under a scratch home.
func toolchainEnv(t *testing.T) []string {
	t.Helper()
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	home, _ := os.UserHomeDir()
	checkout, _ := filepath.Abs("..")
	env := []string{"GOCACHE=" + strings.TrimSpace(string(cache)), "CHECKOUT=" + checkout}
	for name, dir := range map[string]string{"RUSTUP_HOME": ".rustup", "PYENV_ROOT": ".pyenv"} {
		env = append(env, name+"="+cmp.Or(os.Getenv(name), filepath.Join(home, dir)))
	}
	return env
}

// enforced reports whether this system can run the sandbox.
var enforced = sync.OnceValue(func() bool {
	box := sandbox.New(sandbox.NewLimits(sandbox.Config{Workspace: os.TempDir()}))
	defer box.Close()
	return box.Report().Enforced
})

// TestScripts runs the binary as a user would. Beside testscript's own, a
// script has these commands:
//
//	model [forever] WORDS   add a reply, in the words of [agenttest.Parse]
//	exits CODE PROGRAM...   run a program and check its exit code
//	sent [-all] PATTERN     match the newest user message, or the whole, of the last request
//	requests N              check the number of requests, and that no reply is left over
//	appends                 check that each request extends the one before
//	holds PATTERN DIR       match any file below a folder
//	unpack SAMPLE           put a stored set-up from testdata in place, and enter its workspace
//	needs sandbox           skip the script without it, or in CI fail
//	needs PROGRAM           skip the script outside CI, and there fail without it
//	needs node_modules      the same, and link the folder $VTCODE_TEST_NODE_MODULES here
func TestScripts(t *testing.T) {
	testscript.Run(t, scriptsIn(t, "script", toolchainEnv(t)))
}

// scriptsIn describes a run of the scripts in a folder of testdata, with more variables.
func scriptsIn(t *testing.T, folder string, variables []string) testscript.Params {
	return testscript.Params{
		Dir: filepath.Join("testdata", folder), RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			w, err := newWorld(t.TempDir())
			env.Vars = append(append(env.Vars, w.env...), variables...)
			env.Values[serverKey{}], env.Values[skipKey{}] = w.server, env.T()
			env.Defer(func() {
				w.close()
				if err := w.server.Err(); err != nil {
					env.T().Fatal(err)
				}
			})
			return errors.Join(err, os.Remove(filepath.Join(env.WorkDir, ".tmp")))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"model": model, "exits": exits, "sent": sent, "requests": requests, "appends": appends, "holds": holds, "needs": needs,
			"unpack": unpack,
		},
	}
}

type serverKey struct{}

func server(ts *testscript.TestScript) *agenttest.Server {
	return ts.Value(serverKey{}).(*agenttest.Server)
}

func model(ts *testscript.TestScript, _ bool, args []string) {
	forever := args[0] == "forever"
	if forever {
		args = args[1:]
	}
	reply, err := agenttest.Parse(args)
	ts.Check(err)
	reply.Forever = forever
	server(ts).Add(reply)
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func sent(ts *testscript.TestScript, negated bool, args []string) {
	all := server(ts).Requests()
	last := all[len(all)-1]
	text := last.LastUserText()
	if args[0] == "-all" {
		text, args = string(last.Body), args[1:]
	}
	if regexp.MustCompile("(?m)"+args[0]).MatchString(text) == negated {
		ts.Fatalf("the model was sent:\n%s", text)
	}
}

func requests(ts *testscript.TestScript, _ bool, args []string) {
	if n, left := len(server(ts).Requests()), server(ts).Remaining(); strconv.Itoa(n) != args[0] || left > 0 {
		ts.Fatalf("%d requests, with %d replies left over", n, left)
	}
}

func appends(ts *testscript.TestScript, _ bool, _ []string) {
	all := server(ts).Requests()
	for i := 1; i < len(all); i++ {
		if !all[i].Extends(all[i-1]) {
			ts.Fatalf("request %d does not extend the one before:\n%s\n%s", i+1, all[i-1].Body, all[i].Body)
		}
	}
}

func holds(ts *testscript.TestScript, negated bool, args []string) {
	pattern, found := regexp.MustCompile(args[0]), ""
	ts.Check(filepath.WalkDir(ts.MkAbs(args[1]), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && pattern.MatchString(ts.ReadFile(path)) {
			found = path
		}
		return err
	}))
	if (found != "") == negated {
		ts.Fatalf("the file that matches is %q", found)
	}
}

func needs(ts *testscript.TestScript, _ bool, args []string) {
	for _, need := range args {
		switch modules := os.Getenv("VTCODE_TEST_NODE_MODULES"); {
		case need == "sandbox" && enforced():
		case os.Getenv("VTCODE_TEST_STRICT") != "1":
			ts.Value(skipKey{}).(testscript.T).Skip("this script needs " + need + ", and runs with VTCODE_TEST_STRICT=1")
		case need == "node_modules" && modules != "":
			ts.Check(os.Symlink(modules, ts.MkAbs(need)))
		case need == "sandbox":
			ts.Fatalf("this script needs the sandbox")
		default:
			_, err := exec.LookPath(need)
			ts.Check(err)
		}
	}
}

type skipKey struct{}
