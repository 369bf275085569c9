package sandbox

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

func outputOf(program string, args ...string) string {
	output, _ := exec.Command(program, args...).Output()
	return strings.TrimSpace(string(output))
}

// rustFolder returns the toolchain itself, since rustup finds none from a new home.
func rustFolder() string {
	if folder := outputOf("rustc", "--print", "sysroot"); folder != "/usr" {
		return folder
	}
	return ""
}

func TestToolchainsRunTheirTests(t *testing.T) {
	for _, c := range []struct{ program, setup, command, want string }{
		{"go", `echo 'module m' >go.mod; echo 'package m; import "testing"; func TestA(t *testing.T) { t.TempDir() }' >a_test.go`, "go test -vet=off", "PASS"},
		{"npm", `echo '{"scripts": {"test": "node -p 6*7"}}' >package.json; echo //r.example/:_authToken=secret >~/.npmrc`, "npm test", "42"},
		{"cargo", `mkdir src; printf '[package]\nname="m"\nedition="2021"\n' >Cargo.toml; echo '#[test] fn a() {}' >src/lib.rs`, "cargo test --lib", "1 passed"},
		{"python3", `printf 'import unittest, multiprocessing\nclass A(unittest.TestCase):\n def test_a(self): multiprocessing.Lock()\n' >test_a.py`, "python3 -m unittest", "Ran 1 test"},
	} {
		t.Run(c.program, func(t *testing.T) {
			t.Parallel()
			testenv.StrictProgram(t, c.program)
			s := newScratch(t)
			switch c.program {
			case "go":
				s.Env = append(s.Env, "GOCACHE="+outputOf("go", "env", "GOCACHE"))
				s.host("mkdir -p $GOCACHE")
			case "cargo":
				s.Env[1] = "PATH=" + rustFolder() + "/bin:" + os.Getenv("PATH")
			}
			s.host(c.setup)
			if output := s.works(c.command); !strings.Contains(output, c.want) {
				t.Errorf("%s printed\n%s", c.command, output)
			}
		})
	}
}
