package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const checkout = "../.."

func strict() bool { return os.Getenv("VTCODE_TEST_STRICT") == "1" }

// example returns the YAML block of the automation page that begins with start.
func example(t *testing.T, start string) string {
	page, err := os.ReadFile(filepath.Join(checkout, "docs", "automation.md"))
	must(t, err)
	block := regexp.MustCompile("(?s)```yaml\n(" + start + ".*?)```").FindSubmatch(page)
	if block == nil || !strings.Contains(string(block[1]), "vtcode exec --json --verify 'make test' ") {
		t.Fatalf("no example that begins with %q runs vtcode", start)
	}
	return string(block[1])
}

func TestWorkflowsPassActionlint(t *testing.T) {
	if !strict() {
		t.Skip("this test uses actionlint, and runs with VTCODE_TEST_STRICT=1")
	}
	tasks := filepath.Join(t.TempDir(), "tasks.yml")
	must(t, os.WriteFile(tasks, []byte(example(t, "name:")), 0o600))
	run(t, checkout, nil, "actionlint")
	run(t, checkout, nil, "actionlint", tasks)
}

func TestTheJobDecodesAsKubernetesOwnType(t *testing.T) {
	slow(t)
	checker := filepath.Join(t.TempDir(), "kubecheck")
	run(t, "testdata/kubecheck", append(os.Environ(), "GOWORK=off"), "go", "build", "-o", checker)
	decode := func(manifest string) (string, error) {
		cmd := exec.Command(checker)
		cmd.Stdin = strings.NewReader(manifest)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	job := example(t, "apiVersion:")
	if out, err := decode(job); err != nil || !strings.Contains(out, `"completionMode":"Indexed"`) {
		t.Errorf("%v\n%s", err, out)
	}
	if out, err := decode(strings.Replace(job, "restartPolicy", "restartpolicy", 1)); err == nil {
		t.Errorf("a misspelt field passed:\n%s", out)
	}
}
