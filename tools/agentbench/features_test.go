package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestEachFeaturesInputIsWellFormedAndGrowsWithItsSize(t *testing.T) {
	for _, f := range features() {
		small, large := inputOf(f.build(100)), inputOf(f.build(1000))
		if strings.Contains(small, "%!") || len(large) <= len(small) {
			t.Errorf("%s has %d bytes at 100 and %d at 1000, and starts %.300s", f, len(small), len(large), small)
		}
	}
}

func inputOf(u exercise) string {
	var text strings.Builder
	fmt.Fprint(&text, u.files, u.home, u.once, u.thought)
	for _, calls := range u.turns {
		for _, c := range calls {
			fmt.Fprint(&text, c.line, c.own)
		}
	}
	return text.String()
}
