package keys

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/text/dotenv"
)

var dotenvs = []struct {
	text, key string
	warns     string
}{
	{text: "\uFEFFKEY=k\r\n", key: "k"},
	{text: "\xff\xfeK\x00E\x00Y\x00=\x00k\x00\r\x00\n\x00", key: "k"},
	{text: "# note\n\n  export KEY = \"k\" # why\r\n", key: "k"},
	{text: "# note\rKEY=k\r", key: "k"},
	{text: "KEY='k#1'", key: "k#1"},
	{text: "KEY=k#1== # one # two", key: "k#1=="},
	{text: "KEY=old\nKEY=k", key: "k"},
	{text: "KEY= # fill in\nOTHER=x"},
	{text: "exportKEY=k"},
	{text: "OTHER=x\nKEY=\"k$OTHER${HOME}\"", key: "k$OTHER${HOME}"},
	{text: "OTHER=x\nKEY=${OTHER}", warns: "not expanded"},
	{text: "KEY=k\nPEM=\"a\\\"\nKEY=inside\n\"\nsecret", key: "k", warns: "line 5 "},
	{text: "A=\"secret\nKEY=\"k\"", key: "k", warns: "line 1 "},
	{text: "KEY=k\na secret = b", key: "k", warns: "line 2 "},
}

func TestDotenvAsPeopleWriteIt(t *testing.T) {
	for _, c := range dotenvs {
		s := newMachine(t, c.text).open("file")
		key, _ := s.Find("KEY")
		said := strings.Join(s.Warnings(), "\n")
		if key != c.key || !strings.Contains(said, c.warns) || (said == "") != (c.warns == "") || strings.Contains(said, "secret") {
			t.Errorf("%q gave %q and the warnings %q", c.text, key, said)
		}
	}
}

func TestMissingDotenvOrAFolderOfThatNameIsSilent(t *testing.T) {
	m := newMachine(t, "")
	path := filepath.Join(m.Workspace, ".env")
	must(t, os.Remove(path))
	missing := m.open("file").Warnings()
	must(t, os.Mkdir(path, 0o700))
	if folder := m.open("file").Warnings(); missing != nil || folder != nil {
		t.Errorf("got %q and %q", missing, folder)
	}
}

func FuzzDotenvKeepsAGoodLineAfterAnyOthers(f *testing.F) {
	for _, c := range dotenvs {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, bad := dotenv.Parse(text + "\nKEY=k")
		if len(got) == 0 || got[len(got)-1] != (dotenv.Assignment{Name: "KEY", Value: "k"}) {
			t.Errorf("got %q", got)
		}
		if len(bad) > 0 && bad[len(bad)-1] > strings.Count(text, "\n")+strings.Count(text, "\r")+1 {
			t.Error("there is no line " + strconv.Itoa(bad[len(bad)-1]))
		}
	})
}
