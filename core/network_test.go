package core_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/agenttest"
	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/sandbox"
)

// behindAProxy turns the sandbox on. The user's own proxy is a mock that stands for
// every host, so no name is looked up.
func (b *bench) behindAProxy() *bench {
	testenv.Program(b, "curl")
	box := sandbox.New(sandbox.NewLimits(sandbox.Config{Workspace: b.Workspace}))
	defer box.Close()
	if lines := fmt.Sprint(box.Report().Lines); !strings.Contains(lines, "vtcode's proxy") {
		testenv.Missing(b, "a sandbox with a network: "+lines)
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "from-", r.Host) }))
	b.Cleanup(proxy.Close)
	b.Env = append(b.Env, "http_proxy="+proxy.URL)
	return b.set("sandbox.mode=workspace-write")
}

// choose answers every question with one option.
func (b *bench) choose(label string) {
	b.respond(func(r event.Record) core.Input {
		if asked, ok := r.(event.QuestionAsked); ok {
			return core.Choices{ID: asked.ID, Answers: map[string]event.Choice{asked.Questions[0].ID: {Selected: label}}}
		}
		return nil
	})
}

func TestAnAnswerAboutAHostLastsAsLongAsItSays(t *testing.T) {
	// After the first question: the next command, a resume, a new session, and another workspace.
	for answer, want := range map[string][]int{
		"Allow once":              {2, 1, 1, 1},
		"Allow for this session":  {1, 0, 1, 1},
		"Always allow here":       {1, 0, 0, 1},
		"Always allow everywhere": {1, 0, 0, 0},
		"Deny":                    {1, 1, 1, 1},
	} {
		t.Run(answer, func(t *testing.T) {
			t.Parallel()
			fetch, done := shell("curl -s http://a.test/ http://a.test/"), agenttest.Say("done")
			b := newBench(t, shell("curl -s http://a.test/"), fetch, done, fetch, done, fetch, done, fetch, done).attended().behindAProxy()
			var asked []int
			for step := range 4 {
				if step >= 2 {
					b.Resume = ""
				}
				if step == 3 {
					b.Workspace = filepath.Join(b.home, "other")
					b.must(os.Mkdir(b.Workspace, 0o700))
				}
				b.choose(answer)
				b.say("go")
				if sent := b.lastSent(); strings.Contains(sent, "from-a.testfrom-a.test") == (answer == "Deny") {
					t.Errorf("in step %d the model was sent %q", step, sent)
				}
				s := b.session
				_, _ = s.Close()
				asked = append(asked, 0)
				for e := range s.Events(t.Context(), s.Opened()) {
					if _, ok := e.Record.(event.QuestionAsked); ok {
						asked[step]++
					}
				}
				b.Resume, b.session = s.Status().ID, nil
			}
			if !slices.Equal(asked, want) {
				t.Errorf("the questions in each step were %v, want %v", asked, want)
			}
		})
	}
}

func TestAnUnattendedRunNamesWhatItRefusedAndOffersNoEscalation(t *testing.T) {
	b := newBench(t, shell("curl -s http://a.test/ http://b.test/ http://c.test:81/ | grep -o 'from-[a-z.]*'"), agenttest.Say("done"))
	b.behindAProxy().set("sandbox.allow_hosts=a.*").say("go")
	sent := b.lastSent()
	if !strings.Contains(sent, "from-a.test") || strings.Contains(sent, "from-b") || !strings.Contains(sent, "refused connections to b.test, c.test:81") {
		t.Errorf("the model was sent %q", sent)
	}
	if all := fmt.Sprintf("%s", b.model.Requests()[0].Tools); strings.Contains(all, "escalate") {
		t.Errorf("the tools are %s", all)
	}
	_, records := b.close()
	if notes := only[event.Note](records); len(notes) == 0 || !strings.HasSuffix(notes[len(notes)-1].Text, "--allow-host b.test --allow-host c.test:81") {
		t.Errorf("the notes are %+v", notes)
	}
}

func TestAServerThatStartsLateIsAnnouncedOnce(t *testing.T) {
	testenv.Program(t, "perl")
	const server = `until [ -e start ]; do sleep 0.05; done; perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1"); sleep 600'`
	b := newBench(t, started(server), agenttest.Say("Started.")).attended().behindAProxy().set(gateOff)
	b.say("go")
	b.write("start", "")
	isAnnouncement := func(n event.Note) bool {
		return strings.HasPrefix(n.Text, "A command is listening at http://localhost:")
	}
	await(b, isAnnouncement)
	if result := b.resultOf(call("write_stdin", "session_id", "1", "yield_time_ms", "1")); !strings.Contains(result, "which the user can open at localhost:") {
		t.Errorf("the model was sent %q", result)
	}
	_, records := b.close()
	if notes := slices.DeleteFunc(only[event.Note](records), func(n event.Note) bool { return !isAnnouncement(n) }); len(notes) != 1 {
		t.Errorf("the announcements are %+v", notes)
	}
}
