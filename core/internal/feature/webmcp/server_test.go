package webmcp

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
	"github.com/vtcode-go/vtcode/core/thread"
)

// simulate runs a test on a clock of its own.
func simulate(t *testing.T, test func(*site)) {
	synctest.Test(t, func(t *testing.T) { test(newSite(t, nil)) })
}

func (s *site) publish(n int) {
	for range n {
		s.feed.add("", thread.Kind{Type: "turn.started"})
	}
}

func TestOriginIsSpelledAsBrowsersDo(t *testing.T) {
	for text, want := range map[string]string{
		home: home, "HTTPS://App.Example:443": other, "http://a:80": "http://a", "https://a:80": "https://a:80", "http://[::1]:080": "http://[::1]",
		"": "", "*": "", "null": "", "localhost:5173": "", "https://*.example": "", "http://a/": "", "http://a/b": "", "http://a?": "", "http://a#": "",
		"http://me@a": "", "file://a": "", "http://": "", "http://:80": "", "http://a:": "", "http://a:0": "", "http://a:65536": "", "http://é.fr": "",
	} {
		if got, err := ParseOrigins(text); strings.Join(got, "") != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestHandshakeNeedsTheExactOriginHostAndPath(t *testing.T) {
	simulate(t, func(s *site) {
		for _, c := range [][]string{
			{s.url()}, {s.url(), "null"}, {s.url(), "http://localhost:5174"}, {s.url(), "https://localhost:5173"}, {s.url(), home + "/"},
			{s.url(), "http://127.0.0.1:7000"}, {s.url(), home, other},
			{"ws://rebound.example:7000/webmcp", home}, {"ws://127.0.0.1:7001/webmcp", home}, {"ws://127.0.0.1:7000/", home},
		} {
			if _, status := s.dial(c[0], c[1:]...); status != http.StatusForbidden {
				s.Errorf("%q: got %d", c, status)
			}
		}
		for i := range maxConnections + 1 {
			if _, status := s.dial("ws://localhost:7000/webmcp", home); (status == http.StatusSwitchingProtocols) != (i < maxConnections) {
				s.Errorf("connection %d: got %d", i, status)
			}
		}
	})
}

func TestCodeWorksOnceAndOnlyForItsOrigin(t *testing.T) {
	simulate(t, func(s *site) {
		code := s.pairings.issue(home)
		s.connect(other).want(unauthorized, "pair", fields{"code": code})
		s.connect(other).want(unauthorized, "pair", fields{"code": "-"})
		s.connect(home).want(invalid, "pair", fields{"code": code, "resume_token": "x"})
		s.connect(home).want("", "pair", fields{"code": strings.ToLower(code)})
		s.connect(home).want(unauthorized, "pair", fields{"code": code})
	})
}

func TestCodeIsVoidAfterFiveWrongTriesOrFiveMinutes(t *testing.T) {
	for _, c := range []struct {
		wrong int
		wait  time.Duration
		want  errorCode
	}{{4, 299 * time.Second, ""}, {5, 0, unauthorized}, {0, 300 * time.Second, unauthorized}} {
		simulate(t, func(s *site) {
			code := s.pairings.issue(home)
			for range c.wrong {
				s.connect(home).want(unauthorized, "pair", fields{"code": "0000-0000"})
			}
			time.Sleep(c.wait)
			s.connect(home).want(c.want, "pair", fields{"code": code})
		})
	}
}

func TestTokenIsTiedToItsOriginAndLapsesWhenIdle(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.paired()
		p.want(unauthorized, "status", fields{"token": ""})
		p.want(unauthorized, "status", fields{"token": s.paired().token})
		s.connect(home).want(unauthorized, "status", fields{"token": p.token})
		s.connect(other).want(unauthorized, "pair", fields{"resume_token": p.token})
		for range 3 {
			time.Sleep(299 * time.Second)
			p.want("", "status", nil)
		}
		last := time.Now()
		if p.closedWith(websocket.StatusPolicyViolation, "lapsed"); time.Since(last) != 300*time.Second || len(s.pairings.paired()) > 0 {
			s.Errorf("it lapsed after %v, leaving %q", time.Since(last), s.pairings.paired())
		}
		s.connect(home).want(unauthorized, "pair", fields{"resume_token": p.token})
	})
}

func TestPageThatDoesNotPairGetsNoEventAndIsClosed(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.connect(home)
		s.publish(1)
		if _, data, err := p.socket.Read(s.Context()); websocket.CloseStatus(err) != websocket.StatusPolicyViolation {
			s.Errorf("got %s, %v", data, err)
		}
	})
}

func TestBadFrameIsRefused(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.paired()
		for text, id := range map[string]string{
			``: "", `{`: "", `null`: "", `[]`: "", `{"type":"status"}`: "", `{"request_id":"a"}`: "a", `{"type":"status","request_id":1}`: "",
			`{"type":"status","request_id":"a"} {}`: "", `{"type":"status","request_id":"a","path":7}`: "a", "{\"type\":\"\xff\",\"request_id\":\"a\"}": "a",
		} {
			testtree.Must(s, p.socket.Write(s.Context(), websocket.MessageText, []byte(text)))
			if f := p.read(); f.Error.Code != malformed || f.ID != id {
				s.Errorf("%q: got %+v", text, f)
			}
		}
		status := fmt.Sprintf(`{"type":"status","request_id":"a","token":%q}`, p.token)
		testtree.Must(s, p.socket.Write(s.Context(), websocket.MessageBinary, []byte(status)))
		if f := p.read(); f.Error.Code != malformed {
			s.Errorf("binary: got %+v", f)
		}
		p.want(unsupported, "approve", nil)

		full := status + strings.Repeat(" ", 1<<20-len(status))
		testtree.Must(s, p.socket.Write(s.Context(), websocket.MessageText, []byte(full)))
		if f := p.read(); !f.OK {
			s.Errorf("at the limit: got %+v", f)
		}
		testtree.Must(s, p.socket.Write(s.Context(), websocket.MessageText, []byte(full+" ")))
		p.closedWith(websocket.StatusMessageTooBig, "1 MiB")
	})
}

func TestNinthRequestIsRefusedUntilOneIsCancelled(t *testing.T) {
	simulate(t, func(s *site) {
		p := s.paired()
		for i := range 8 {
			p.send("checks.run", fields{"request_id": fmt.Sprint(i), "command": "hang"})
		}
		p.want(busy, "status", nil)
		p.want(invalid, "status", fields{"request_id": "3"})
		s.paired().want(notFound, "cancel", fields{"target_id": "3"})
		p.send("cancel", fields{"target_id": "3"})
		got := map[string]errorCode{}
		for range 2 {
			f := p.read()
			got[f.ID] = f.Error.Code
		}
		if !maps.Equal(got, map[string]errorCode{"cancel": "", "3": cancelled}) {
			s.Errorf("got %v", got)
		}
		p.want("", "status", nil)
	})
}

func TestReconnectReplaysWhatWasMissedOrReportsAGap(t *testing.T) {
	for _, c := range []struct {
		missed       int
		after, first int64
		gap          bool
	}{{3, 11, 12, false}, {3, 0, 11, false}, {256, 10, 11, false}, {257, 10, 12, true}} {
		simulate(t, func(s *site) {
			s.publish(10)
			old := s.paired()
			_ = old.socket.CloseNow()
			s.publish(c.missed)
			p := s.connect(home)
			if gap := p.want("", "pair", fields{"resume_token": old.token, "after_sequence": c.after}).Gap; gap != c.gap {
				s.Errorf("%+v: the gap is %v", c, gap)
			}
			for want := c.first; want <= int64(10+c.missed); want++ {
				if f := p.read(); f.Type != "event" || f.Sequence != want {
					s.Fatalf("%+v: got %+v, want event %d", c, f, want)
				}
			}
		})
	}
}

func TestOnlyWhatTheLogStoresReachesPages(t *testing.T) {
	s, note := newSite(t, nil), func(text string) event.Note { return event.Note{Warning: true, Text: text} }
	s.Follow("id", slices.Values([]event.Entry{{Record: note("live")}, {Seq: 1, Record: note("stored")}}))
	if sent := fmt.Sprint(s.feed.frames); strings.Contains(sent, "live") || !strings.Contains(sent, "stored") {
		t.Errorf("sent %s", sent)
	}
}

func TestSlowPageIsDroppedAndHoldsNobodyUp(t *testing.T) {
	simulate(t, func(s *site) {
		lagging, stuck, prompt := s.paired(), s.paired(), s.paired()
		for want := range int64(300) {
			if s.publish(1); prompt.read().Sequence != want+1 {
				s.Fatalf("event %d is missing", want+1)
			}
			synctest.Wait()
		}
		lagging.closedWith(websocket.StatusPolicyViolation, "behind")
		time.Sleep(pageTimeout + time.Second)
		if _, data, err := stuck.socket.Read(s.Context()); err == nil {
			s.Errorf("a page that read nothing is still sent %s", data)
		}
	})
}

func TestCloseTellsPagesAndDoesNotWaitForAFrozenOne(t *testing.T) {
	simulate(t, func(s *site) {
		p, frozen, began := s.paired(), s.paired(), time.Now()
		frozen.send("checks.run", fields{"command": "hang"})
		var closing sync.WaitGroup
		closing.Go(s.Close)
		p.closedWith(websocket.StatusGoingAway, "ended")
		if closing.Wait(); time.Since(began) > farewell || len(s.pairings.paired()) > 0 {
			s.Errorf("it took %v, and left %q", time.Since(began), s.pairings.paired())
		}
	})
}

func FuzzOrigin(f *testing.F) {
	f.Add(home)
	f.Add("HTTPS://[::1]:0443")
	f.Fuzz(func(t *testing.T, text string) {
		first, err := ParseOrigins(text)
		if err != nil {
			return
		}
		if again, err := ParseOrigins(first...); err != nil || again[0] != first[0] || strings.Count(first[0], "/") != 2 {
			t.Errorf("%q gives %q, and then %q, %v", text, first, again, err)
		}
	})
}

// FuzzFrame checks that any frame of a paired page gets one answer, which holds
// no secret, and that no file changes without a proposal that was made.
func FuzzFrame(f *testing.F) {
	for _, seed := range []string{
		`"type":"pair","resume_token":"x","after_sequence":-1`, `"type":"status"`, `"type":"workspace.list_files"`,
		`"type":"workspace.read_file","path":"d/../.env"`, `"type":"workspace.read_file","path":"link"`, `"type":"workspace.read_file","path":"a"`,
		`"type":"patch.propose","changes":[{"path":"b/c","base_digest":"","content":"x"},null]`, `"type":"patch.apply","proposal_id":""`,
		`"type":"patch.revert"`, `"type":"checks.run","command":"a 'b c' $d"`, `"type":"turn.request","prompt":"x"`, `"type":"cancel","target_id":"1"`,
	} {
		f.Add(`{"request_id":"1","token":"TOKEN",` + seed + `}`)
	}
	tree := testtree.Tree{"a": testKey, ".env": "hunter2", "link": "-> .env", "d/": ""}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > maxFrame/2 || strings.Contains(text, "hunter2") || strings.Contains(text, testKey) {
			t.Skip()
		}
		s := newSite(t, tree)
		s.config.Run = func(context.Context, string) (int, string, error) { return 0, "", nil }
		p := s.paired()
		testtree.Must(t, p.socket.Write(t.Context(), websocket.MessageText, []byte(strings.Replace(text, "TOKEN", p.token, 1))))
		got := p.read()
		if said := fmt.Sprint(got); got.Type != "response" || got.OK != (got.Error.Code == "") || strings.Contains(said, "hunter2") || strings.Contains(said, testKey) {
			t.Errorf("got %s", said)
		}
		p.want("", "status", fields{"request_id": "last"})
		s.holds(tree)
	})
}
