package mcp

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

// rank returns the tools that match a query, best first. A word counts for more
// in a name than in a description, and for less the more tools it matches. A
// query that is only tools' names finds only those.
func rank(tools []*remote, query string) []*remote {
	query = oneLine(query)
	asked := strings.Fields(strings.ReplaceAll(query, ",", " "))
	named := slices.DeleteFunc(slices.Clone(tools), func(r *remote) bool {
		return !slices.Contains(asked, r.spec.Name) && !slices.Contains(asked, r.name)
	})
	if len(named) >= len(asked) {
		return named
	}

	scores := map[*remote]float64{}
	for _, r := range named {
		scores[r] = 10
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) > 3 {
			word = strings.TrimSuffix(word, "s")
		}
		weights := map[*remote]float64{}
		for _, r := range tools {
			if strings.Contains(strings.ToLower(r.server.Name+" "+r.name), word) {
				weights[r] = 3
			} else if strings.Contains(strings.ToLower(r.spec.Description), word) {
				weights[r] = 1
			}
		}
		for r, weight := range weights {
			scores[r] += weight * math.Log(float64(len(tools)+1)/float64(len(weights)))
		}
	}
	found := slices.DeleteFunc(slices.Clone(tools), func(r *remote) bool { return scores[r] == 0 })
	slices.SortStableFunc(found, func(a, b *remote) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), len(a.name)-len(b.name))
	})
	return found
}
