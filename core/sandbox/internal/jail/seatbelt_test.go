package jail

import (
	"slices"
	"strings"
	"testing"
)

func TestSeatbeltKeepsPathsOutOfTheProfile(t *testing.T) {
	const odd = `/work/a") (allow default) @`
	args := Seatbelt(Plan{Temp: "/t", Rules: []Rule{{Path: odd, Access: Write}, {Path: odd + "/.env", Access: Hide}, {Path: odd + "/hooks", Access: Read}}})
	want := []string{"-DTEMP=/t", "-DP0=" + odd, "-DP1=" + odd + "/.env", "-DP2=" + odd + "/hooks", "-p", seatbeltBase + `(allow file-write* (subpath (param "P0")))
(deny file-write-unlink (literal (param "P0")))
(deny file-read* file-write* (subpath (param "P1")))
(allow file-read* (subpath (param "P2")))
(deny file-write* (subpath (param "P2")))
`}
	if !slices.Equal(args, want) {
		t.Errorf("got %q, want %q", args, want)
	}
}

func TestSeatbeltOpensTheNetworkOnlyWhenAsked(t *testing.T) {
	for _, network := range []bool{false, true} {
		profile := Seatbelt(Plan{Network: network})[2]
		if !strings.HasPrefix(profile, "(version 1)\n(deny default)\n") || strings.Contains(profile, "(remote ip)") != network ||
			strings.Count(profile, "(") != strings.Count(profile, ")") {
			t.Errorf("with network %t the profile is\n%s", network, profile)
		}
	}
}

func TestSeatbeltClosesThePortsThatTheHostListensOn(t *testing.T) {
	ports := listeningPorts(`Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         127.0.0.1.50001        ESTABLISHED
tcp4       0      0  127.0.0.1.50001        127.0.0.1.5432         ESTABLISHED
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.80                   *.*                    LISTEN
`)
	want := seatbeltBase + `(deny network-outbound (remote ip "localhost:80"))
(deny network-outbound (remote ip "localhost:5432"))
`
	if got := Seatbelt(Plan{closedPorts: ports})[2]; got != want {
		t.Errorf("the profile is\n%s", got)
	}
}

func FuzzRuleSurvivesTheWire(f *testing.F) {
	f.Add("/caf\xe9 \"x\"\n", uint64(1<<63))
	f.Fuzz(func(t *testing.T, path string, stamp uint64) {
		sent, got := Rule{path, Scratch, "", true, stamp}, Rule{}
		text, _ := sent.MarshalText()
		if err := got.UnmarshalText(text); err != nil || got != sent {
			t.Errorf("%+v arrived as %+v, %v", sent, got, err)
		}
	})
}
