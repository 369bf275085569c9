package keys

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

const busVariable = "DBUS_SESSION_BUS_ADDRESS"

func TestNoBusIsLaunched(t *testing.T) {
	for _, c := range []struct{ given, process string }{{"", ""}, {"autolaunch:", "autolaunch:"}, {"unix:path=/absent", ""}} {
		t.Setenv(busVariable, c.process)
		if hasKeyring(func(string) string { return c.given }) {
			t.Errorf("%+v would reach the D-Bus library", c)
		}
	}
}

func TestRealSecretService(t *testing.T) {
	daemon := testenv.Program(t, "gnome-keyring-daemon")
	m := newMachine(t, "")
	address := privateBus(t)
	t.Setenv(busVariable, address)
	m.env[busVariable] = address
	s := Open(m.Config)

	save(t, s, "before", File)
	must(t, s.Delete("KEY"))
	wantKey(t, s, "", None)
	if s.Warnings() != nil {
		t.Errorf("a bus with no keyring gave %q", s.Warnings())
	}

	bus, err := dbus.Connect(address)
	must(t, err)
	defer bus.Close()
	appeared := make(chan *dbus.Signal, 16)
	must(t, bus.AddMatchSignal(dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, "org.freedesktop.secrets")))
	bus.Signal(appeared)
	cmd := exec.CommandContext(t.Context(), daemon, "--foreground", "--unlock", "--components=secrets")
	cmd.Env = []string{"HOME=" + t.TempDir(), busVariable + "=" + address}
	cmd.Stdin = strings.NewReader("password")
	start(t, cmd)
	for signal := range appeared {
		if strings.HasSuffix(signal.Name, "NameOwnerChanged") {
			break
		}
	}

	save(t, s, "after", Keyring)
	wantKey(t, Open(m.Config), "after", Keyring)
	must(t, s.Delete("KEY"))
	if err := s.Delete("KEY"); !errors.Is(err, ErrNotSaved) {
		t.Errorf("got %v", err)
	}
}

// privateBus starts a session bus that activates no services.
func privateBus(t *testing.T) (address string) {
	dir := t.TempDir()
	conf := filepath.Join(dir, "bus.conf")
	must(t, os.WriteFile(conf, []byte(`<busconfig><listen>unix:dir=`+dir+`</listen><policy context="default">
<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`), 0o600))
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "dbus-daemon"), "--nofork", "--print-address", "--config-file", conf)
	out, err := cmd.StdoutPipe()
	must(t, err)
	start(t, cmd)
	address, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(address)
}

func start(t *testing.T, cmd *exec.Cmd) {
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
}
