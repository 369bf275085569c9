package main

import (
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"
)

// A score is one agent's samples, by a key of the form "scenario.metric".
type score struct {
	agent
	version string
	// keys is in the order that the scenarios report them.
	keys    []string
	samples map[string][]float64
	// failed is by scenario.
	failed map[string]bool
}

func newScore(a agent, version string) *score {
	return &score{agent: a, version: version, samples: map[string][]float64{}, failed: map[string]bool{}}
}

// add records one run of a scenario.
func (s *score) add(scenario string, metrics []metric, err error) {
	if err != nil {
		s.failed[scenario] = true
		return
	}
	for _, m := range metrics {
		key := scenario + "." + m.name
		if s.samples[key] == nil {
			s.keys = append(s.keys, key)
		}
		s.samples[key] = append(s.samples[key], m.value)
	}
}

// failedAt reports whether a metric's scenario failed.
func (s *score) failedAt(key string) bool {
	scenario, _, _ := strings.Cut(key, ".")
	return s.failed[scenario]
}

// figure is the median of a metric. A scenario that failed even once has none.
func (s *score) figure(key string) (float64, bool) {
	if s.failedAt(key) || s.samples[key] == nil {
		return 0, false
	}
	return math.Round(median(s.samples[key])*1000) / 1000, true
}

func median(samples []float64) float64 {
	sorted, n := slices.Sorted(slices.Values(samples)), len(samples)
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}

type results struct {
	scenarios []scenario
	scores    []*score
	// realTree says that the repositories held a source tree, which has targets of its own.
	realTree bool
}

// keys lists a scenario's metrics, or just its name if every agent failed it.
func (r *results) keys(sc scenario) []string {
	for _, s := range r.scores {
		keys := slices.DeleteFunc(slices.Clone(s.keys), func(key string) bool { return !strings.HasPrefix(key, sc.name+".") })
		if len(keys) > 0 {
			return keys
		}
	}
	return []string{sc.name}
}

func moreIsBetter(key string) bool {
	return key == "steps.extend_share" || key == "flood.fail_line_seen"
}

// bestPeer finds the best figure among the peers with the sandbox setting of
// own, or among those of them that are named. The name is empty if none has one.
func (r *results) bestPeer(own *score, key string, among ...string) (name string, best float64) {
	for _, peer := range r.scores {
		figure, ok := peer.figure(key)
		if !ok || peer.ours() || peer.sandboxed != own.sandboxed || among != nil && !slices.Contains(among, peer.name) {
			continue
		}
		if name == "" || (figure < best) != moreIsBetter(key) {
			name, best = peer.name, figure
		}
	}
	return name, best
}

func (r *results) writeJSON(w io.Writer) error {
	byAgent := map[string]map[string]float64{}
	for _, s := range r.scores {
		figures := map[string]float64{}
		for _, sc := range r.scenarios {
			figures[sc.name+".ok"] = oneIf(!s.failed[sc.name])
		}
		for _, key := range s.keys {
			if figure, ok := s.figure(key); ok {
				figures[key] = figure
			}
		}
		byAgent[s.name] = figures
	}
	return json.NewEncoder(w).Encode(byAgent)
}
