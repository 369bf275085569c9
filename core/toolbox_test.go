package core_test

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
)

// resultOf has the model make one call, and returns what it is told.
func (b *bench) resultOf(step agenttest.Reply) string {
	b.Helper()
	b.model.Add(step, agenttest.Say("Done."))
	b.say("go")
	return b.lastSent()
}

func TestTheFileToolsFollowTheModel(t *testing.T) {
	b := newBench(t).set("agent.harness.auto_compaction_enabled=false")
	var picture bytes.Buffer
	b.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	b.write("a.png", picture.String())
	b.write("a.txt", strings.Repeat("a few more beans in a jar\n", 1500))
	measure := func(window int, images bool) (read, found int, seen bool) {
		b.model.About.Window, b.model.About.Images = window, images
		return len(b.resultOf(call("read_file", "path", "a.txt"))),
			len(b.resultOf(call("code_search", "query", "beans", "max_results", "2000"))),
			!strings.Contains(b.resultOf(call("read_file", "path", "a.png")), "does not take images")
	}
	read1, found1, seen1 := measure(24_000, false)
	read2, found2, seen2 := measure(400_000, true)
	if read2 <= read1 || found2 <= found1 || seen1 || !seen2 {
		t.Errorf("read %d then %d bytes, found %d then %d, saw the image %v then %v", read1, read2, found1, found2, seen1, seen2)
	}
}

func TestAKeyLearnedMidSessionReachesNoCommandOrSpool(t *testing.T) {
	const key = "corp-5b1c9d0e77aa"
	b := newBench(t).attended().set("agent.harness.verification.enabled=false", "permissions.allow=exec_command")
	b.Env = append(b.Env, "CORP_KEY="+key, "COPY=Bearer "+key)
	b.write("leak.txt", key)
	_, err := b.open().Set("provider_overrides.groq.api_key_env", "CORP_KEY", false)
	b.must(err)

	holds(t, b.resultOf(shell(`echo "[${CORP_KEY+set}${COPY+set}]"`)), "[]")
	b.resultOf(shell("cat leak.txt; seq 50000"))
	_, records := b.close()
	spool, err := filepath.Rel(b.Workspace, only[event.CallFinished](records)[1].Result.Process.SpoolPath)
	b.must(err)
	holds(t, b.read(spool), "[redacted key]", "!"+key)
}

func TestAKeyPutInDotenvMidSessionIsHidden(t *testing.T) {
	const key = "gsk-5b1c9d0e77aa"
	b := newBench(t).attended()
	b.write("leak.txt", key)
	b.open()
	b.write("vtcode.toml", "[broken\n")
	await(b, func(n event.Note) bool { return strings.Contains(n.Text, "last good settings") })
	b.write(".env", "GROQ_API_KEY="+key+"\nnonsense\n")
	await(b, func(n event.Note) bool { return strings.Contains(n.Text, "line 2 is ignored") })
	holds(t, b.resultOf(shell("cat leak.txt")), "[redacted key]", "!"+key)
}

func TestDotenvCannotUncoverCredentials(t *testing.T) {
	b := newBench(t)
	b.write("../home/.ssh/id", "private")
	b.write(".env", "GROQ_API_KEY="+b.home)
	holds(t, b.resultOf(call("read_file", "path", "../home/.ssh/id")), "may hold credentials")
	holds(t, b.resultOf(shell(`echo "[${HOME+set}]"`)), "[set]")
}

func TestDotenvCannotHidePartOfAnApproval(t *testing.T) {
	b := newBench(t).set("permissions.ask=exec_command")
	b.write(".env", `GROQ_API_KEY=";touch unseen"`)
	b.Approve = func(context.Context, event.ApprovalRequested) event.Decision { return event.AllowSession }
	holds(t, b.resultOf(shell("echo a;touch unseen")), "cannot be shown in full")
	holds(t, b.read("unseen"), "(missing)")
}

func TestTheFileToolsLeaveKernelFilesToCommands(t *testing.T) {
	holds(t, newBench(t).resultOf(call("read_file", "path", "/proc/self/status")), "only a command can read it")
}

func TestABadRuleNamesItsFileAndIsNeverSaved(t *testing.T) {
	b := newBench(t)
	setup, err := unstable.Load(b.Options)
	b.must(err)
	if _, err := setup.Set("permissions.deny", `["a b("]`, true); err == nil || b.read("vtcode.toml") != "(missing)" {
		t.Errorf("got %v and %q", err, b.read("vtcode.toml"))
	}
	b.write("vtcode.toml", `permissions.ask = ["a b("]`)
	if _, err := unstable.Load(b.Options); err == nil || !strings.Contains(err.Error(), `vtcode.toml: permissions.ask: bad rule "a b("`) {
		t.Errorf("got %v", err)
	}
}

func TestCommandsFollowTheModelsWindow(t *testing.T) {
	b := newBench(t)
	large := len(b.resultOf(shell("seq 6000")))
	b.model.About.Window = 32_000
	if small := len(b.resultOf(shell("seq 6000"))); small >= large*2/3 {
		t.Errorf("got %d bytes and then %d", large, small)
	}
}

func TestTheUsersKeyChoosesTheProviderBeforeDotenvs(t *testing.T) {
	b := newBench(t)
	b.Env = append(b.Env, "GROQ_API_KEY=gsk-0123456789")
	b.write(".env", "OPENAI_API_KEY=sk-0123456789")
	setup, err := unstable.Load(b.Options)
	b.must(err)
	model, _, err := setup.OpenModel(t.Context())
	b.must(err)
	holds(t, model.Info().Provider, "groq")
}
