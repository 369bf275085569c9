package wire_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

type recordedCall struct {
	ID, Name  string
	Arguments map[string]any
}

type recording struct {
	Text      string
	Reasoning string         `json:"reasoning_text"`
	Opaque    bool           `json:"opaque_reasoning_present"`
	Calls     []recordedCall `json:"tool_calls"`
	Usage     struct {
		Input     int64 `json:"input_tokens"`
		Cached    int64 `json:"cached_input_tokens"`
		Output    int64 `json:"output_tokens"`
		Reasoning int64 `json:"reasoning_tokens"`
	}
}

func eachRecording(t *testing.T, test func(t *testing.T, format event.Format, stream []byte, want recording)) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "recordings"), "*", "*.sse"))
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		format := filepath.Base(filepath.Dir(path))
		t.Run(format+"/"+filepath.Base(path), func(t *testing.T) {
			stream, err1 := os.ReadFile(path)
			decoded, err2 := os.ReadFile(strings.TrimSuffix(path, ".sse") + ".json")
			var want recording
			if err := cmp.Or(err1, err2, json.Unmarshal(decoded, &want)); err != nil {
				t.Fatal(err)
			}
			test(t, event.Format(format), stream, want)
		})
	}
}

// ragged reads in pieces of random length.
type ragged struct {
	io.Reader
	random *rand.Rand
}

func (r ragged) Read(p []byte) (int, error) {
	return r.Reader.Read(p[:1+r.random.IntN(min(len(p), 200))])
}

func TestRecordingsDecodeHoweverTheyAreSplit(t *testing.T) {
	eachRecording(t, func(t *testing.T, format event.Format, stream []byte, want recording) {
		readers := []io.Reader{iotest.DataErrReader(bytes.NewReader(stream)), iotest.OneByteReader(bytes.NewReader(stream))}
		for seed := range uint64(8) {
			readers = append(readers, ragged{bytes.NewReader(stream), rand.New(rand.NewPCG(seed, 0))})
		}
		for _, r := range readers {
			f := newFake(format)
			f.answer = func(context.Context) io.Reader { return r }
			reply, err := f.ask()
			if err != nil || reply.Stop != event.StopEnd {
				t.Fatalf("got %v and stop %q", err, reply.Stop)
			}
			if got := summarise(t, reply); !reflect.DeepEqual(got, want) {
				t.Fatalf("got  %+v\nwant %+v", got, want)
			}
			if f.shown.String() != want.Text || f.reasoning.String() != want.Reasoning {
				t.Fatalf("the deltas were %q and %q", &f.shown, &f.reasoning)
			}
		}
	})
}

var sealed = regexp.MustCompile(`"(?:signature|thoughtSignature|encrypted_content|data)": ?"([^"]+)"|^"(.+)"$`)

func summarise(t *testing.T, reply event.Reply) recording {
	r := recording{Text: reply.Text(), Reasoning: reply.Reasoning(), Calls: []recordedCall{}}
	r.Opaque = slices.ContainsFunc(reply.Parts, func(p event.Part) bool { return sealed.Match(p.Wire) })
	u := reply.Usage
	r.Usage.Input, r.Usage.Cached, r.Usage.Output, r.Usage.Reasoning = u.Input, u.CachedInput, u.Output, u.Reasoning
	for _, c := range reply.Calls() {
		call := recordedCall{ID: c.ID, Name: c.Name}
		if err := json.Unmarshal([]byte(c.Args), &call.Arguments); err != nil {
			t.Fatal(err)
		}
		r.Calls = append(r.Calls, call)
	}
	return r
}

// resumed returns a reply as it comes back from the log.
func resumed(t testing.TB, reply event.Reply) event.Reply {
	var line bytes.Buffer
	err1 := event.Entry{Seq: 1, Record: reply}.Encode(json.NewEncoder(&line))
	entry, err2 := event.Decode(line.Bytes())
	if err := cmp.Or(err1, err2); err != nil {
		t.Fatal(err)
	}
	return entry.Record.(event.Reply)
}

func TestRecordingsReplayOnlyToTheirAuthor(t *testing.T) {
	eachRecording(t, func(t *testing.T, format event.Format, stream []byte, want recording) {
		f := newFake(format).answering(string(stream))
		reply, err := f.ask()
		if err != nil {
			t.Fatal(err)
		}
		reply.Source = f.Info().Source
		var ids []string
		for i := range reply.Parts {
			if call := &reply.Parts[i].Call; call.Name != "" {
				call.ID = "minted_" + call.Name
				ids = append(ids, call.ID)
			}
		}
		next := f.replay(t, reply)
		if again := newFake(format).replay(t, resumed(t, reply)); again != next {
			t.Errorf("resuming changed the request:\n%s\n%s", next, again)
		}
		for _, id := range ids {
			if n := strings.Count(next, `"`+id+`"`); n != 2 {
				t.Errorf("%s appears %d times, want a call and a result", id, n)
			}
		}
		if want.Reasoning != "" && format != inGemini {
			quoted, _ := json.Marshal(want.Reasoning)
			expect(t, next, string(quoted))
		}
		if !want.Opaque {
			return
		}
		// Responses encrypts an item anew each time that it mentions it.
		stream, _, _ = bytes.Cut(stream, []byte("event: response.completed"))
		seals := sealed.FindAllSubmatch(stream, -1)
		seal := string(seals[len(seals)-1][1])
		if n := strings.Count(next, seal); n != 1 {
			t.Errorf("the signature appears %d times in %s", n, next)
		}
		for other := range formats {
			expect(t, newFake(other, named("another")).replay(t, reply), "!"+seal)
		}
	})
}

func TestARecordingCutAnywhereIsAnErrorOrWhole(t *testing.T) {
	eachRecording(t, func(t *testing.T, format event.Format, stream []byte, want recording) {
		for cut := 1; cut < len(stream); cut += len(stream) / 40 {
			reply, err := newFake(format).answering(string(stream[:cut])).ask()
			if got := summarise(t, reply); err == nil && (got.Text != want.Text || !reflect.DeepEqual(got.Calls, want.Calls)) {
				t.Fatalf("cut at %d, got %+v", cut, got)
			} else if err != nil && len(reply.Parts) > 0 {
				t.Fatalf("cut at %d, got an error and %+v", cut, reply)
			}
		}
	})
}
