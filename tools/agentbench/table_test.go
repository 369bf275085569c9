package main

import (
	"errors"
	"strings"
	"testing"
)

func TestTableComparesWithTheBestLikePeerAndJudgesTargets(t *testing.T) {
	chosen, _ := choose(scenarios(), "steps,tui")
	r := &results{scenarios: chosen}
	enter := func(name string, cpu, share float64, gaps ...float64) *score {
		a, err := find(agents(), name)
		if err != nil {
			t.Fatal(err)
		}
		s := newScore(a, "1.0.0")
		for _, gap := range gaps {
			s.add("steps", []metric{{"gap_ms", gap}, {"cpu_ms", cpu}, {"extend_share", share}}, nil)
		}
		r.scores = append(r.scores, s)
		return s
	}
	own := enter("vtcode", 401, 1, 90, 2, 1)
	enter("vtcode-sandbox", 500, 0.5, 4)
	enter("codex", 1000, 0.5, 20).add("tui", nil, errors.New("its only run failed"))
	enter("pi", 3000, 0.8, 9, 11)
	enter("crush", 1, 1, 1).add("steps", nil, errors.New("a later run failed"))
	if got := r.targetCell(r.scores[1], "steps.gap_ms"); got != "≤ 0.06x no peer" {
		t.Errorf("with no sandboxed peer, the target is %q", got)
	}
	enter("codex-sandbox", 250, 1, 8)

	var got strings.Builder
	if err := writeMarkdown(&got, r.table()); err != nil {
		t.Fatal(err)
	}
	const want = `| metric | vtcode | vtcode-sandbox | codex | pi | crush | codex-sandbox | vtcode/best | target | vtcode-sandbox/best | target |
|---|---|---|---|---|---|---|---|---|---|---|
| release | 1.0.0 | 1.0.0 | 1.0.0 | 1.0.0 | 1.0.0 | 1.0.0 |  |  |  |  |
| steps.gap_ms | 2 | 4 | 20 | 10 | FAILED | 8 | 0.20x pi | ≤ 0.25x met | 0.50x codex-sandbox | ≤ 0.06x MISSED |
| steps.cpu_ms | 401 | 500 | 1000 | 3000 | FAILED | 250 | 0.40x codex | ≤ 0.25x MISSED | 2.00x codex-sandbox |  |
| steps.extend_share | 1 | 0.5 | 0.5 | 0.8 | FAILED | 1 | 1.25x pi | ≥ 1 met | 0.50x codex-sandbox | ≥ 1 MISSED |
| tui | - | - | FAILED | - | - | - | - |  | - |  |
`
	if got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}

	own.add("steps", nil, errors.New("a later run failed"))
	if got := r.targetCell(own, "steps.gap_ms"); got != "≤ 0.25x MISSED" {
		t.Errorf("after a failed run, the target is %q", got)
	}
}

func TestATargetCanNameItsPeers(t *testing.T) {
	r := &results{}
	for name, bytes := range map[string]float64{"vtcode": 90, "pi": 100, "codex": 170, "claude": 400, "crush": 10} {
		a, _ := find(agents(), name)
		r.scores = append(r.scores, newScore(a, ""))
		r.scores[len(r.scores)-1].add("bill", []metric{{"priced_bytes", bytes}}, nil)
	}
	own, _ := find(r.scores, "vtcode")
	if got := r.targetCell(own, "bill.priced_bytes"); got != "≤ 0.5x codex/claude/opencode MISSED, ≤ 1x pi met" {
		t.Errorf("got %q", got)
	}
}
