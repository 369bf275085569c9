package webmcp_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"github.com/vtcode-go/vtcode/core/internal/system/keys"
	"github.com/vtcode-go/vtcode/core/internal/system/secret"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/sandbox"
	"github.com/vtcode-go/vtcode/core/tool"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// A screen passes on each invitation that is printed.
type screen chan invitation

func (s screen) Write(text []byte) (int, error) {
	if i := readInvitation(string(text)); i.code != "" {
		s <- i
	}
	return len(text), nil
}

// serve runs a server until the test ends, and returns its screen and keyboard.
func serve(t *testing.T, o unstable.PageOptions) (screen, io.Writer) {
	input, keyboard := io.Pipe()
	invitations := make(screen, 8)
	if o.Origins == nil {
		o.Origins = []string{home}
	}
	o.Input, o.Output = input, invitations
	go func() {
		defer close(invitations)
		if err := unstable.ServePages(t.Context(), o); err != nil {
			t.Error(err)
		}
	}()
	t.Cleanup(func() {
		_ = keyboard.Close()
		<-invitations
	})
	return invitations, keyboard
}

func servedPage(t *testing.T, o unstable.PageOptions) *page {
	invitations, _ := serve(t, o)
	return (<-invitations).pair(t)
}

func fullAuto(t *testing.T, tree testtree.Tree, settings ...string) unstable.PageOptions {
	o := scratch(t, tree)
	o.Env, o.Overrides = append(o.Env, "VTCODE_TRUST_WORKSPACE=full-auto"), append([]string{"automation.full_auto.enabled=true"}, settings...)
	return unstable.PageOptions{Options: o}
}

func TestServerOnlyReadsAndProposesByDefault(t *testing.T) {
	o := scratch(t, testtree.Tree{"a": "old"})
	o.Env = append(o.Env, "VTCODE_TRUST_WORKSPACE=full-auto")
	invitations, keyboard := serve(t, unstable.PageOptions{Options: o})
	p := (<-invitations).pair(t)
	p.want("denied", "patch.apply", fields{"proposal_id": p.propose("a", "new")})
	p.want("denied", "checks.run", fields{"command": "true"})
	p.want("unsupported", "turn.request", fields{"prompt": "hello"})

	_, _ = io.WriteString(keyboard, "\n")
	(<-invitations).pair(t)
	if got := p.want("", "status", nil); got["turns_available"] != false || got["authenticated_origin"] != home {
		t.Errorf("got %v", got)
	}
	if written := testtree.Read(t, tool.Workspace(o.Getenv("HOME"))); len(written) > 0 || files(t, o)["a"] != "old" {
		t.Errorf("it wrote %v and %v", written, files(t, o))
	}
}

func TestAnOriginInTheSettingsGetsACodeToo(t *testing.T) {
	o := scratch(t, nil)
	o.Overrides = []string{"webmcp.allowed_origins=http://app.example"} // it sorts first
	if got := servedPage(t, unstable.PageOptions{Options: o}).want("", "status", nil); got["authenticated_origin"] != "http://app.example" {
		t.Errorf("got %v", got)
	}
}

func TestRootIsAllThatPagesSee(t *testing.T) {
	o := scratch(t, testtree.Tree{"top": "", "web/a": "", "web/vault/b": "", "vtcode.toml": `permissions.deny = ["read_file(web/vault/**)"]`})
	for root, want := range map[string]string{filepath.Join(o.Workspace, "web"): "[a]", string(testtree.Tree{"far": ""}.Make(t)): "[far]"} {
		p := servedPage(t, unstable.PageOptions{Options: o, Root: root})
		p.want("denied", "workspace.read_file", fields{"path": "../top"})
		if got := fmt.Sprint(p.want("", "workspace.list_files", nil)["files"]); got != want {
			t.Errorf("%s: got %s", root, got)
		}
	}
}

func TestACopyOfAKeyIsMaskedWhereverTheKeyIsKept(t *testing.T) {
	const inFile, inKeyring, inDotenv = "sk-file-77aa01c3d9", "sk-ring-5be2c41f08", "sk-env-90d1e6a7b3"
	keyring.MockInit()
	testtree.Must(t, keyring.Set("vtcode", "GEMINI_API_KEY", inKeyring))
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(t.TempDir(), "bus"))

	o := scratch(t, testtree.Tree{"notes": inFile + inKeyring + inDotenv, ".env": "MISTRAL_API_KEY=" + inDotenv})
	o.Env = append(o.Env, "DBUS_SESSION_BUS_ADDRESS="+os.Getenv("DBUS_SESSION_BUS_ADDRESS"))
	setup, err := unstable.Bare(o)
	testtree.Must(t, err)
	_, err = keys.Open(keys.Config{Getenv: o.Getenv, Dirs: setup.Sources.Dirs, Mode: string(keys.File)}).Save("ANTHROPIC_API_KEY", inFile)
	testtree.Must(t, err)
	if got := servedPage(t, unstable.PageOptions{Options: o}).want("", "workspace.read_file", fields{"path": "notes"}); got["content"] != strings.Repeat(secret.Marker, 3) {
		t.Errorf("got %v", got)
	}
}

func TestFullAutoServerAppliesButRunsNothingUnconfined(t *testing.T) {
	o := fullAuto(t, testtree.Tree{"a": "old"}, "sandbox.mode=off")
	p := servedPage(t, o)
	p.want("", "patch.apply", fields{"proposal_id": p.propose("a", "new")})
	p.want("denied", "checks.run", fields{"command": "true"})
	if got := files(t, o.Options)["a"]; got != "new" {
		t.Errorf("got %q", got)
	}
	p = servedPage(t, fullAuto(t, testtree.Tree{"a": "old"}, "sandbox.mode=read-only"))
	p.want("denied", "patch.apply", fields{"proposal_id": p.propose("a", "new")})
}

func TestCheckRunsInTheSandboxWithoutKeys(t *testing.T) {
	const saved = "sk-saved-77aa01c3d9"
	o := fullAuto(t, testtree.Tree{".env": "OPENAI_API_KEY=" + saved, "check.sh": `cat .env "$HOME/.config/vtcode/keys.json"; echo >"$HOME/.config/vtcode/out"; echo "key=$OPENAI_API_KEY."; exit 3`},
		`permissions.deny=["exec_command(rm *)"]`)
	testtree.Tree{".config/vtcode/keys.json": saved}.Write(t, tool.Workspace(o.Getenv("HOME")))
	box := sandbox.New(sandbox.NewLimits(sandbox.Config{Workspace: o.Workspace}))
	defer box.Close()
	if !box.Report().Enforced {
		testenv.Missing(t, "a sandbox")
	}
	p := servedPage(t, o)
	p.want("denied", "checks.run", fields{"command": "rm check.sh"})
	got := p.want("", "checks.run", fields{"command": "sh check.sh"})
	if output := fmt.Sprint(got["output"]); got["exit_code"] != 3.0 || !strings.Contains(output, "key=.") || strings.Contains(output, saved) {
		t.Errorf("got %v", got)
	}
	if got := p.want("", "checks.run", fields{"command": "seq 6000000"}); !strings.HasSuffix(fmt.Sprint(got["output"]), "\n6000000\n") {
		t.Error("a long output has lost its end")
	}
	if _, escaped := testtree.Read(t, tool.Workspace(o.Getenv("HOME")))[".config/vtcode/out"]; escaped {
		t.Error("the check wrote outside the workspace")
	}
}

func TestServerRefusesToStartWithTheReason(t *testing.T) {
	taken, err := net.Listen("tcp4", "127.0.0.1:0")
	testtree.Must(t, err)
	defer taken.Close()
	for want, spoil := range map[string]func(*unstable.PageOptions){
		"name its origin":     func(o *unstable.PageOptions) { o.Origins = nil },
		"not an exact origin": func(o *unstable.PageOptions) { o.Overrides = []string{`webmcp.allowed_origins=["https://*.example"]`} },
		"full-auto trust":     func(o *unstable.PageOptions) { o.Overrides = []string{"automation.full_auto.enabled=true"} },
		"cannot serve":        func(o *unstable.PageOptions) { o.Root = filepath.Join(o.Workspace, "missing") },
		"set webmcp.port": func(o *unstable.PageOptions) {
			o.Overrides = []string{fmt.Sprint("webmcp.port=", taken.Addr().(*net.TCPAddr).Port)}
		},
	} {
		ctx, stop := context.WithCancel(t.Context())
		stop()
		o := unstable.PageOptions{Options: scratch(t, nil), Origins: []string{home}, Input: strings.NewReader(""), Output: io.Discard}
		spoil(&o)
		if err := unstable.ServePages(ctx, o); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
