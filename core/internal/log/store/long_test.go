package store

import (
	"testing"

	"github.com/vtcode-go/vtcode/core/event"
)

func TestALongLogOpensWithOnlyItsEndInMemory(t *testing.T) {
	const entries = 2 * maxHeldAtOpen
	folder := Folder(t.TempDir())
	log, err := folder.Create("long")
	if err != nil {
		t.Fatal(err)
	}
	for range entries {
		_ = log.Append(event.Note{Text: "x"})
	}
	if err := log.Close(); err != nil {
		t.Fatal(err)
	}
	if log, _, err = folder.Open("long"); err != nil {
		t.Fatal(err)
	}
	defer log.Close()

	all, late := 0, 0
	log.CatchUpAll(
		Cursor{Seen: new(int64), Observe: func(event.Entry) { all++ }},
		Cursor{Seen: new(int64(entries - 100)), Observe: func(event.Entry) { late++ }},
	)
	if len(log.held) > 2*recent || all != entries || late != 100 || log.Err() != nil {
		t.Errorf("%d entries are held, and the folds saw %d and %d: %v", len(log.held), all, late, log.Err())
	}
}
