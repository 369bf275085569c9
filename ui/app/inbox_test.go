package app

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vtcode-go/vtcode/core/event"
)

func TestRacingStreamIsDrawnAsSoonAsItPausesOrEnds(t *testing.T) {
	for wait, last := range map[time.Duration]event.Record{lull: event.Delta{Text: "The end"}, time.Millisecond: reply("The end")} {
		session(t, func(u *user) {
			for range 50 {
				u.session.entries <- event.Entry{Record: event.Delta{Text: strings.Repeat("word ", 20)}}
				pause(time.Millisecond)
			}
			u.session.entries <- event.Entry{Record: last}
			pause(wait)
			u.sees("The end")
		})
	}
}

func TestReplayIsDrawnOnlyWhenItIsWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFakeSession(t)
		s.opened = 10
		u := start(t, newFakeScreen(80, 24), s)
		for seq := range s.opened {
			u.misses("A note")
			s.entries <- event.Entry{Seq: seq + 1, Record: event.Note{Text: "A note"}}
			pause(noticed)
		}
		u.sees("A note")
	})
}
