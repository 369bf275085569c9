package todo

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

func newTool() *Tool {
	t := &Tool{Workspace: "/work", File: "/state/current_task.md"}
	var fold event.Fold
	t.Record, t.State = fold.Observe, fold.State
	return t
}

// use makes each call as the loop would, up to the first error.
func use(t *Tool, calls ...string) error {
	for _, args := range calls {
		if _, err := t.Prepare(json.RawMessage(args)); err != nil {
			return err
		}
		t.Observe(event.CallAdmitted{Tool: toolName})
	}
	return nil
}

const create = `{"action": "create", "title": "Release", "items": ["Build", {"description": "Ship\nit", "files": ["/work/a/../b.go"], "verify": "make"}]}`

func TestCallsEditTheList(t *testing.T) {
	const nest = `{"action": "add", "parent_index_path": 1, "description": "Link"}`
	const ship = "\n- [ ] 2. Ship it\n  files: b.go\n  verify: make"
	for _, c := range []struct {
		calls      []string
		want, open string
	}{
		{nil, "# Release 0/2\n- [ ] 1. Build" + ship, "1. Build|2. Ship it"},
		{[]string{`{"action": "list"}`}, "# Release 0/2\n- [ ] 1. Build" + ship, "1. Build|2. Ship it"},
		{[]string{`{"action": "update", "index": 1, "status": "Blocked", "outcome": "no key"}`}, "# Release 0/2\n- [ ] 1. Build (blocked)\n  outcome: no key" + ship, "2. Ship it"},
		{[]string{nest, `{"action": "update", "index_path": "1.1", "status": "completed"}`}, "# Release 2/3\n- [x] 1. Build\n  - [x] 1.1. Link" + ship, "2. Ship it"},
		{[]string{nest, `{"action": "update", "index_path": "1", "status": "completed"}`, nest}, "# Release 1/4\n- [ ] 1. Build (in_progress)\n  - [x] 1.1. Link\n  - [ ] 1.2. Link" + ship, "1.2. Link|2. Ship it"},
		{[]string{`{"action": "create", "items": ["A"]}`, `{"action": "add", "description": "B"}`}, "# Tasks 0/2\n- [ ] 1. A\n- [ ] 2. B", "1. A|2. B"},
		{[]string{`{"action": "add", "title": "A"}`, `{"action": "add", "description": "B", "items": ["C"], "status": "blocked"}`}, "# Release 0/5\n- [ ] 1. Build" + ship + "\n- [ ] 3. A\n- [ ] 4. B (blocked)\n- [ ] 5. C (blocked)", "1. Build|2. Ship it|3. A"},
	} {
		tool := newTool()
		err := use(tool, append([]string{create}, c.calls...)...)
		if open := strings.Join((List{tool.State().Todo}).Open(), "|"); err != nil || (List{tool.State().Todo}).Markdown() != c.want || open != c.open {
			t.Errorf("%s gave %v, open %q:\n%s", c.calls, err, open, (List{tool.State().Todo}).Markdown())
		}
	}
}

func TestABadCallSaysWhyAndChangesNothing(t *testing.T) {
	for args, want := range map[string]string{
		`{}`:                   `"action" is required`,
		`{"action": "drop"}`:   "create, add, update or list",
		`{"action": "create"}`: `"items"`,
		`{"action": "create", "items": ["a", " "]}`:                                    `"description"`,
		`{"action": "create", "items": [` + strings.Repeat(`"a",`, maxSteps) + `"a"]}`: "500 steps",
		`{"action": "add"}`: `"description"`,
		`{"action": "add", "description": "a", "parent_index_path": "3"}`:  `no step "3"`,
		`{"action": "update", "status": "completed"}`:                      `"index_path"`,
		`{"action": "update", "index": 0, "status": "completed"}`:          "count from 1",
		`{"action": "update", "index_path": "1.x", "status": "completed"}`: `no step "1.x"`,
		`{"action": "update", "index": 1, "status": "nearly"}`:             "pending, in_progress",
	} {
		tool := newTool()
		_ = use(tool, create)
		before := (List{tool.State().Todo}).Markdown()
		if err := use(tool, args); err == nil || !strings.Contains(err.Error(), want) || (List{tool.State().Todo}).Markdown() != before {
			t.Errorf("%.60s: want %q, got %v", args, want, err)
		}
	}
}

func TestAnUpdateWithNoListSaysSo(t *testing.T) {
	if err := use(newTool(), `{"action": "update", "status": "completed"}`); err == nil || !strings.Contains(err.Error(), "no list") {
		t.Errorf("got %v", err)
	}
}

func TestTheListFollowsARewind(t *testing.T) {
	tool := newTool()
	tool.Record(event.TurnStarted{})
	_ = use(tool, create)
	before := (List{tool.State().Todo}).Markdown()
	tool.Record(event.TurnStarted{})
	_ = use(tool, `{"action": "update", "index": 1, "status": "completed"}`)
	if tool.Record(event.Rewound{Turn: 2}); (List{tool.State().Todo}).Markdown() != before {
		t.Errorf("the list is now:\n%s", (List{tool.State().Todo}).Markdown())
	}
}

func TestTheSpecIsSmall(t *testing.T) {
	if spec := newTool().Spec(); len(spec.Description)+len(spec.Schema) >= 1000 {
		t.Errorf("it takes %d bytes of every request", len(spec.Description)+len(spec.Schema))
	}
}
