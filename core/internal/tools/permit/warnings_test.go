package permit

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/tool"
)

func TestARuleAsPeopleWriteItIsUnderstood(t *testing.T) {
	for _, pattern := range []string{home + "/tax.txt", home + "/*.txt", "$HOME/tax.txt", "${HOME}", `"~/tax.txt"`, "../tax.txt"} {
		p := with(t, denying("read_file("+pattern+")"))
		want(t, p, deny, reads(home+"/tax.txt"))
		want(t, p, pass, reads("/nowhere/tax.txt"))
	}
	want(t, with(t, denying("read_file($id.tsx)")), deny, reads("routes/$id.tsx"))
	p := with(t, denying("exec_command(cat:*)", "exec_command(npm run test:*)"))
	want(t, p, deny, sh("cat"), sh("cat a"), sh("npm run test"), sh("npm run test:unit"))
	want(t, p, pass, sh("catalog"), sh("npm run tests"))
}

func TestARuleThatCouldNeverMatchIsAnError(t *testing.T) {
	for _, rule := range []string{"read_file($XDG_CONFIG_HOME/x)", "edit_file(${DIR}/x)", "read_file(~ann/x)", "read_file(!a)", "escalate"} {
		if err := CheckRule(rule); err == nil || !strings.Contains(err.Error(), rule) {
			t.Errorf("%s gave %v", rule, err)
		}
	}
}

func TestARuleThatDoesLessThanItSeemsToIsWarnedOf(t *testing.T) {
	dir, other := tool.Workspace(t.TempDir()).Resolve("."), t.TempDir()
	setup := exec.Command(testenv.Program(t, "sh"), "-c", "git init -q && touch tracked.pem loose.key && git add tracked.pem")
	if setup.Dir = dir; setup.Run() != nil {
		t.Fatal("no repository was made")
	}
	p := with(t, func(c *Config) { c.Workspace = tool.Workspace(dir) }, denying("read_file(*.pem)", "read_file(*.key)", "read_file("+other+"/**)", "read_file(/bin)",
		"read_file", "edit_file(*.pem)", "read_file(/"+other+")", "read_file(/nowhere/a)"))
	got := p.Warnings(t.Context(), os.Environ())
	if len(got) != 2 || !strings.Contains(got[0], "start the path with //") || !strings.Contains(got[1], `read_file(*.pem) covers "tracked.pem", which Git tracks`) {
		t.Errorf("the warnings are %q", got)
	}
}
