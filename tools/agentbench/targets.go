package main

import (
	"strconv"
	"strings"
)

// A target bounds one of vtcode's figures: from above, or from below where more
// is better.
type target struct {
	key   string
	limit float64
	kind  targetKind
	// peers, if set, are the only ones that a ratio is to.
	peers []string
}

type targetKind int

const (
	// A ratio is to the best peer, with no sandbox on either side.
	ratio targetKind = iota
	// A sandboxRatio is to the best peer, with a sandbox on both sides.
	sandboxRatio
	// An absolute target holds with or without the sandbox.
	absolute
)

var targets = []target{
	{key: "version.wall_ms", limit: 0.5, kind: ratio},
	{key: "oneshot.first_request_ms", limit: 0.09, kind: ratio},
	{key: "oneshot.first_request_ms", limit: 0.1, kind: sandboxRatio},
	{key: "oneshot.wall_ms", limit: 0.12, kind: ratio},
	{key: "oneshot.peak_rss_mb", limit: 0.3, kind: ratio},
	{key: "oneshot.request_bytes", limit: 10_000, kind: absolute},
	{key: "steps.gap_ms", limit: 0.25, kind: ratio},
	{key: "steps.gap_ms", limit: 0.06, kind: sandboxRatio},
	{key: "steps.gap_last20_ms", limit: 0.22, kind: ratio},
	{key: "steps.cpu_ms", limit: 0.25, kind: ratio},
	{key: "steps.peak_rss_mb", limit: 0.35, kind: ratio},
	{key: "steps.extend_share", limit: 1, kind: absolute},
	{key: "flood.result_ms", limit: 1, kind: ratio},
	{key: "flood.peak_rss_mb", limit: 0.18, kind: ratio},
	{key: "flood.fail_line_seen", limit: 1, kind: absolute},
	{key: "parallel.next_request_ms", limit: 1, kind: ratio},
	{key: "tui.first_echo_ms", limit: 0.25, kind: ratio},
	{key: "tui.idle_cpu_ms", limit: 0.1, kind: ratio},
	{key: "tui.idle_rss_mb", limit: 0.3, kind: ratio},
	{key: "render.cpu_ms", limit: 0.45, kind: ratio},
	{key: "render.rss_mb", limit: 0.17, kind: ratio},
	{key: "render.written_bytes", limit: 400_000, kind: absolute},
	{key: "render.lag_ms", limit: 0.5, kind: ratio, peers: []string{"claude"}},
	{key: "bill.priced_bytes", limit: 0.5, kind: ratio, peers: []string{"codex", "claude", "opencode"}},
	{key: "bill.priced_bytes", limit: 1, kind: ratio, peers: []string{"pi"}},
}

// realTargets hold in a repository with a real source tree.
var realTargets = []target{
	{key: "oneshot.first_request_ms", limit: 0.08, kind: ratio},
	{key: "writes.first_gap_ms", limit: 1, kind: ratio},
	{key: "writes.gap_ms", limit: 0.5, kind: ratio},
	{key: "writes.gap_ms", limit: 0.1, kind: sandboxRatio},
	{key: "writes.wall_ms", limit: 0.25, kind: ratio},
	{key: "writes.cpu_ms", limit: 0.4, kind: ratio},
	{key: "writes.peak_rss_mb", limit: 0.45, kind: ratio},
}

func (r *results) findTargets(key string, sandboxed bool) (found []target) {
	candidates := targets
	if r.realTree {
		candidates = realTargets
	}
	for _, t := range candidates {
		if t.key == key && (t.kind == absolute || (t.kind == sandboxRatio) == sandboxed) {
			found = append(found, t)
		}
	}
	return found
}

func (t target) String() string {
	text := strconv.FormatFloat(t.limit, 'f', -1, 64)
	if t.kind != absolute {
		text += "x"
	}
	if t.peers != nil {
		text += " " + strings.Join(t.peers, "/")
	}
	if moreIsBetter(t.key) {
		return "≥ " + text
	}
	return "≤ " + text
}

// met judges a figure, given the best peer's.
func (t target) met(figure, best float64) bool {
	bound := t.limit
	if t.kind != absolute {
		bound *= best
	}
	if moreIsBetter(t.key) {
		return figure >= bound
	}
	return figure <= bound
}
