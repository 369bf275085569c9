// Package catalog knows the windows, abilities and prices of hosted models.
//
// tools/catalog generates its table from the data of Catwalk and pi (both MIT). The
// table stays text, and only the rows that are asked for are parsed.
package catalog

import (
	_ "embed"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/vtcode-go/vtcode/core/llm"
)

//go:embed models.tsv
var table string

// Model is a row of the catalog.
type Model struct {
	ID                string
	Window, MaxOutput int
	Images, Reasons   bool
	// Efforts are the levels that the model takes, and Effort the recommended one.
	Efforts []string
	Effort  string
	Price   llm.Price
}

// IDs lists a provider's models.
func IDs(provider string) []string {
	var ids []string
	for id := range rows(provider) {
		ids = append(ids, id)
	}
	return ids
}

// Find returns a provider's model. A dated snapshot and its undated alias stand
// in for each other where only one is listed.
func Find(provider, id string) (Model, bool) {
	alias, name := "", undated(id)
	for listed, fields := range rows(provider) {
		if listed == id {
			return parse(id, fields), true
		}
		if strings.HasPrefix(listed, name) && undated(listed) == name {
			alias = fields
		}
	}
	if alias == "" {
		return Model{}, false
	}
	return parse(id, alias), true
}

// rows yields the ID and the remaining fields of each of a provider's models.
func rows(provider string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(table) {
			name, rest, _ := strings.Cut(line, "\t")
			if name != provider {
				continue
			}
			if id, fields, _ := strings.Cut(strings.TrimSpace(rest), "\t"); !yield(id, fields) {
				return
			}
		}
	}
}

func undated(id string) string {
	for _, layout := range []string{"-20060102", "-2006-01-02"} {
		cut := max(len(id)-len(layout), 0)
		if _, err := time.Parse(layout, id[cut:]); err == nil {
			return id[:cut]
		}
	}
	return id
}

func parse(id, fields string) Model {
	f := strings.Split(fields, "\t")
	number := func(i int) float64 {
		n, _ := strconv.ParseFloat(f[i], 64)
		return n
	}
	m := Model{
		ID: id, Window: int(number(0)), MaxOutput: int(number(1)),
		Images: f[2] == "true", Reasons: f[3] == "true", Effort: f[5],
		Price: llm.Price{Input: number(6), Output: number(7), CacheRead: number(8), CacheWrite: number(9)},
	}
	if len(f) > 10 {
		m.Price.Long = llm.Tier{Above: int64(number(10)), Input: number(11), Output: number(12), CacheRead: number(13), CacheWrite: number(14)}
	}
	if f[4] != "" {
		m.Efforts = strings.Split(f[4], ",")
	}
	return m
}
