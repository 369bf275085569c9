package core_test

import (
	"bytes"
	"flag"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/unstable"
)

var writeSample = flag.Bool("write-sample", false, "write the sample session of this log format")

func samplePath(format int) string {
	return filepath.Join("testdata", "sessions", fmt.Sprintf("format-%d.jsonl", format))
}

// recordSample returns the log of a session that does a little of everything.
func recordSample(t *testing.T) []byte {
	b := newBench(t,
		agenttest.Join(agenttest.Think("Look first."), agenttest.Say("Looking."), call("read_file", "path", "value.cfg"), shell("ls nonesuch")),
		call("edit_file", "path", "value.cfg", "old_string", "41", "new_string", "42"), shell("make test"), agenttest.Say("The value is 42."),
		agenttest.Say(`{"add": ["Values are even."]}`),
		agenttest.Say("Regrettable."),
		call("exec_command", "cmd", "sleep 600", "yield_time_ms", "1"), agenttest.Say("It is running."),
	).attended()
	b.write("value.cfg", "41\n")
	b.write("Makefile", "test:\n\tgrep -q 42 value.cfg\n")
	b.picks(saveIt, event.Choice{Selected: "Conversation only"})
	b.respond(func(r event.Record) core.Input {
		if asked, ok := r.(event.ApprovalRequested); ok {
			return core.Answer{CallID: asked.CallID, Decision: event.AllowOnce}
		}
		return nil
	})
	for _, line := range []string{"fix the value", "remember that values are even", "a regret", "/rewind 2", "!echo héllo"} {
		b.say(line)
	}
	_, err := b.session.Close()
	b.must(err)
	b.Resume, b.Interactive, b.session = core.Latest, false, nil
	b.say("start the server")
	b.close()
	log, err := os.ReadFile(filepath.Join(b.stateOf("sessions", b.Resume), "events.jsonl"))
	b.must(err)
	return bytes.ReplaceAll(log, []byte(filepath.Dir(b.Workspace)), []byte("/sample"))
}

// TestSampleSessionsOpen resumes a log of each format, as the build that first
// had the format wrote it, and one from this build.
func TestSampleSessionsOpen(t *testing.T) {
	logs := map[string][]byte{"this build": recordSample(t)}
	if *writeSample {
		if err := os.WriteFile(samplePath(event.FormatVersion), logs["this build"], 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for format := 1; format <= event.FormatVersion; format++ {
		log, err := os.ReadFile(samplePath(format))
		if err != nil {
			t.Fatalf("%v; a new format gets its sample from -write-sample", err)
		}
		logs[fmt.Sprint("format ", format)] = log
	}
	for name, log := range logs {
		t.Run(name, func(t *testing.T) { resumeSample(t, log) })
	}
}

func resumeSample(t *testing.T, log []byte) {
	b := newBench(t, agenttest.Say("Resumed."))
	b.must(os.MkdirAll(b.stateOf("sessions", "sample"), 0o700))
	b.must(os.WriteFile(filepath.Join(b.stateOf("sessions", "sample"), "events.jsonl"), log, 0o600))
	var entries []event.Entry
	err := unstable.ArchiveOf(b.loaded()).Read(core.Latest, func(all iter.Seq[event.Entry]) { entries = slices.Collect(all) })
	b.must(err)
	if lines := bytes.Count(log, []byte("\n")); len(entries) != lines || !strings.Contains(unstable.Markdown(slices.Values(entries)), "make test passed") {
		t.Errorf("%d of %d lines were read, as:\n%s", len(entries), lines, unstable.Markdown(slices.Values(entries)))
	}

	b.Resume = "sample"
	b.say("carry on")
	b.close()
	sent := fmt.Sprint(b.model.Requests()[0].Messages)
	for _, want := range []string{"fix the value", "Look first.", "nonesuch", "The value is 42.", "héllo", "It is running.", "are gone", "carry on"} {
		if !strings.Contains(sent, want) {
			t.Errorf("%q is not in %s", want, sent)
		}
	}
	if strings.Contains(sent, "Regrettable") {
		t.Errorf("an undone turn is in %s", sent)
	}
}
