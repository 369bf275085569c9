package notebook

import (
	"strings"
	"testing"
)

func FuzzANewSourceChangesOnlyItsCell(f *testing.F) {
	f.Add(`{"cells": [{"source": ["a\n", "b"]}, {"source": "c"}]}`, "x < \"y\"\nz")
	f.Add(`{"cells": [{"source": [ ]}, {"source": null}]}`, "x\n")
	f.Add(`{"cells": 3}`, "")
	f.Fuzz(func(t *testing.T, file, source string) {
		cells, err := Parse(file)
		if err != nil || len(cells) == 0 || strings.ToValidUTF8(source, "") != source {
			return
		}
		after, err := Parse(cells[0].SetSource(file, source))
		if err != nil || len(after) != len(cells) || after[0].source.json != cells[0].encode(source) {
			t.Fatalf("got %+v, %v", after, err)
		}
		for i := 1; i < len(cells); i++ {
			if after[i].Source != cells[i].Source {
				t.Errorf("cell %d became %q", i, after[i].Source)
			}
		}
	})
}
