// Package testenv finds the outside files and programs that some tests need.
//
// Such a test is skipped where the thing is absent, so that a fresh clone
// passes. With VTCODE_TEST_STRICT=1, as in CI, it fails instead. Tests against
// other toolchains, clients and servers run only then.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const strictVariable = "VTCODE_TEST_STRICT"

// Shared returns the path of name in the folder that VTCODE_TEST_SHARED names.
func Shared(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("VTCODE_TEST_SHARED")
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); dir == "" || err != nil {
		Missing(t, name+" in the folder $VTCODE_TEST_SHARED")
	}
	return path
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" on PATH")
	}
	return path
}

// StrictProgram is [Program] for a toolchain, client or server. Outside CI the test is
// skipped, since what PATH holds may be any version, or a shim with none behind it.
func StrictProgram(t testing.TB, name string) string {
	t.Helper()
	SkipUnlessStrict(t, "uses "+name)
	return Program(t, name)
}

// SkipUnlessStrict leaves a test to CI. The reason follows the words "this test".
func SkipUnlessStrict(t testing.TB, reason string) {
	t.Helper()
	if !isStrict() {
		t.Skipf("this test %s, and runs with %s=1", reason, strictVariable)
	}
}

func isStrict() bool { return os.Getenv(strictVariable) == "1" }

// Missing ends a test that cannot run without what.
func Missing(t testing.TB, what string) {
	t.Helper()
	if isStrict() {
		t.Fatal("this test needs " + what)
	}
	t.Skip("this test needs " + what)
}

// Offline reports whether the test has a network with only loopback, for programs
// that call home or listen on every interface. If not, it has run the test again
// in such a network, with these flags and a scratch HOME, and the caller returns.
// No process outlives that run.
func Offline(t *testing.T, flags ...string) bool {
	t.Helper()
	const mark = "VTCODE_TEST_OFFLINE"
	if os.Getenv(mark) != "" {
		return true
	}
	// The shell stays as the first process, which has to reap the orphans.
	enter := []string{"--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child", "sh", "-c", `"$0" link set lo up && "$@"; exit`, Program(t, "ip")}
	if exec.Command("unshare", append(enter, "true")...).Run() != nil {
		Missing(t, "unshare, and leave to make namespaces")
	}
	cmd := exec.Command("unshare", slices.Concat(enter, []string{os.Args[0], "-test.v", "-test.timeout=5m", "-test.run=^" + t.Name() + "$"}, flags)...)
	cmd.Env = []string{mark + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), strictVariable + "=" + os.Getenv(strictVariable)}
	out, err := cmd.CombinedOutput()
	t.Logf("%s", out)
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("in its namespace: %v", err)
	}
	return false
}
