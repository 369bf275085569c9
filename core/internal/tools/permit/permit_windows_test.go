package permit

import (
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/policy"
	"github.com/vtcode-go/vtcode/core/tool"
)

const onDrive = tool.Workspace(`C:\nowhere\work`)

func inDrive(c *Config) {
	c.Workspace, c.Home, c.WriteLimits = onDrive, `C:\nowhere`, nil
	c.Hidden = tool.Workspace(`C:\nowhere\.ssh`).Contains
}

func readsOnDrive(path string) policy.BeforeCall {
	return calling("read_file", event.Effect{Class: event.Inspection, Reads: []string{onDrive.Resolve(path)}})
}

func TestARuleCoversEverySpellingOnWindows(t *testing.T) {
	rules := []string{`keys/**`, `keys\**`, `C:\nowhere\work\keys`, `c:/Nowhere/work/keys/*`, `//c/nowhere/work/keys`, `//C:/nowhere/work/keys`, `~\work\keys`}
	paths := []string{
		`keys\a`, `KEYS/a`, `keys.\a`, `c:\nowhere\work\keys\a`, `C:keys\a`, `\nowhere\work\keys\a`,
		`/c/nowhere/work/keys/a`, `/C:/nowhere/work/keys/a`, `\\?\C:\nowhere\work\keys\a`, `//./c:/nowhere/work/keys/a`,
	}
	for _, rule := range rules {
		t.Run(rule, func(t *testing.T) {
			p := with(t, inDrive, denying("read_file("+rule+")"))
			for _, path := range paths {
				want(t, p, deny, readsOnDrive(path))
			}
			want(t, p, pass, readsOnDrive(`keyboard\a`), readsOnDrive(`D:\nowhere\work\keys\a`))
		})
	}
}

func TestDevicesAndStreamsAreRefusedOnWindows(t *testing.T) {
	want(t, with(t, inDrive), deny, readsOnDrive(`.env::$DATA`), readsOnDrive(`sub\CON`), readsOnDrive(`.git::$INDEX_ALLOCATION\config`))
}

func TestANetworkShareAsksOnWindows(t *testing.T) {
	share := calling("read_file", event.Effect{Class: event.Inspection, Reads: []string{onDrive.Abs(`\\?\UNC\localhost\c$\nowhere\.ssh\key`)}})
	want(t, with(t, inDrive), ask, share)
}

func TestGitBashPathsToCredentialsAskOnWindows(t *testing.T) {
	cat := calling("exec_command", event.Effect{Class: event.Inspection, Command: "cat /c/nowhere/.ssh/key", Dir: string(onDrive)})
	want(t, with(t, inDrive, off), ask, cat)
}
