package main

import "strconv"

// A target bounds one of vtcode's figures: from above, or from below where more
// is better.
type target struct {
	key   string
	limit float64
	kind  targetKind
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
	{"version.wall_ms", 0.6, ratio},
	{"oneshot.first_request_ms", 0.2, ratio},
	{"oneshot.first_request_ms", 0.15, sandboxRatio},
	{"oneshot.wall_ms", 0.25, ratio},
	{"oneshot.peak_rss_mb", 0.35, ratio},
	{"oneshot.request_bytes", 10_000, absolute},
	{"steps.gap_ms", 0.35, ratio},
	{"steps.gap_ms", 0.08, sandboxRatio},
	{"steps.gap_last20_ms", 0.3, ratio},
	{"steps.cpu_ms", 0.4, ratio},
	{"steps.peak_rss_mb", 0.4, ratio},
	{"steps.extend_share", 1, absolute},
	{"flood.result_ms", 1.2, ratio},
	{"flood.peak_rss_mb", 0.2, ratio},
	{"flood.fail_line_seen", 1, absolute},
	{"parallel.next_request_ms", 1, ratio},
	{"tui.first_echo_ms", 0.4, ratio},
	{"tui.idle_cpu_ms", 0.25, ratio},
	{"tui.idle_rss_mb", 0.35, ratio},
	{"render.cpu_ms", 0.5, ratio},
	{"render.rss_mb", 0.2, ratio},
	{"render.written_bytes", 400_000, absolute},
	{"bill.priced_bytes", 1, ratio},
}

// realTargets hold in a repository with a real source tree.
var realTargets = []target{
	{"oneshot.first_request_ms", 0.08, ratio},
	{"writes.first_gap_ms", 1, ratio},
	{"writes.gap_ms", 0.5, ratio},
	{"writes.gap_ms", 0.1, sandboxRatio},
	{"writes.wall_ms", 0.25, ratio},
	{"writes.cpu_ms", 0.4, ratio},
	{"writes.peak_rss_mb", 0.45, ratio},
}

func (r *results) findTarget(key string, sandboxed bool) (target, bool) {
	candidates := targets
	if r.realTree {
		candidates = realTargets
	}
	for _, t := range candidates {
		if t.key == key && (t.kind == absolute || (t.kind == sandboxRatio) == sandboxed) {
			return t, true
		}
	}
	return target{}, false
}

func (t target) String() string {
	text := strconv.FormatFloat(t.limit, 'f', -1, 64)
	if t.kind != absolute {
		text += "x"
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
