package acp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core"
	"github.com/vtcode-go/vtcode/core/internal/setup"
)

const hello = `{"jsonrpc":"2.0","id":"last","method":"initialize","params":{"protocolVersion":1}}`

// responses serves some input and then hello, and returns each response's ID
// and error code, in the order of the IDs.
func responses(t *testing.T, input string) (all []string) {
	t.Helper()
	var out bytes.Buffer
	c := Config{Options: core.Options{Env: []string{}}, Load: setup.Load} // with no home, no session opens
	if err := Serve(t.Context(), strings.NewReader(input+"\n"+hello), &out, c); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		var response struct {
			ID    json.RawMessage
			Error struct{ Code int }
		}
		if err := json.Unmarshal([]byte(line), &response); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		all = append(all, fmt.Sprintf("%s %d", response.ID, response.Error.Code))
	}
	slices.Sort(all)
	return all
}

var malformed = map[string]string{
	"\r":                        "",
	`nonsense`:                  "null -32700",
	`[]`:                        "null -32600",
	`{"jsonrpc":"2.0"}`:         "null -32600",
	`{"id":1,"method":"x"}`:     "1 -32600",
	`{"id":1,"result":{"outcom`: "null -32700",
	`{"jsonrpc":"2.0","id":1,"method":"session/new","params":{"cw`:         "1 -32700",
	`{"jsonrpc":"2.0","id":1,"method":7}`:                                  "1 -32600",
	`{"jsonrpc":"2.0","id":1,"method":"nothing"}`:                          "1 -32601",
	`{"jsonrpc":"2.0","id":1,"method":"_own/thing"}`:                       "1 -32601",
	`{"jsonrpc":"2.0","id":1,"method":"session/new","params":{"cwd":7}}`:   "1 -32602",
	`{"jsonrpc":"2.0","id":9,"result":{}}`:                                 "",
	`{"jsonrpc":"2.0","method":"session/cancel","params":{"sessionId":1}}`: "",
}

func TestAMalformedMessageGetsItsErrorAndServingGoesOn(t *testing.T) {
	check := func(line, want string) {
		if got := strings.Join(responses(t, line), ", "); got != strings.TrimSuffix(`"last" 0, `+want, ", ") {
			t.Errorf("%.80s: got %s, want %s", line, got, want)
		}
	}
	for line, want := range malformed {
		check(line, want)
	}
	const start = `{"jsonrpc":"2.0","id":1,"method":"nothing","params":"`
	longest := start + strings.Repeat("a", maxMessage-len(start)-2) + `"}`
	check(longest, "1 -32601")
	check(longest+strings.Repeat(" ", 1<<20), "1 -32600")
}

func FuzzNoInputStopsTheServer(f *testing.F) {
	for line := range malformed {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, input string) {
		isHello := func(response string) bool { return strings.HasPrefix(response, `"last" `) }
		if got := responses(t, input); !slices.ContainsFunc(got, isHello) {
			t.Errorf("got %q", got)
		}
	})
}
