package permit

import (
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/system/shell"
	"github.com/vtcode-go/vtcode/core/policy"
)

func powerShell(c *Config) { c.Dialect = shell.PowerShell }

func pwsh(cmd string) policy.BeforeCall {
	return calling("exec_command", event.Effect{Class: shell.PowerShell.Analyze(cmd, string(ws)).Class, Command: cmd, Dir: string(ws)})
}

func TestNoPatternAllowsPowerShell(t *testing.T) {
	want(t, with(t, powerShell, off, allowing("exec_command(go test *)")), ask, pwsh("ls"), pwsh("go test"))
}

func TestPowerShellAsksWhereARuleMayForbidIt(t *testing.T) {
	p := with(t, powerShell, off, auto, denying("exec_command(rm *)", "read_file(keys/**)"))
	want(t, p, deny, pwsh("rm x"), pwsh(`cat keys\a`))
	want(t, p, ask, pwsh("Remove-Item x"))
}
