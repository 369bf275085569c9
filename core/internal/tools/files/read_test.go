package files

import (
	"bytes"
	"image"
	"image/gif"
	"image/png"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
	"github.com/vtcode-go/vtcode/core/internal/testing/testtree"
)

func TestReadingNumbersLinesAndSaysWhatIsLeft(t *testing.T) {
	for name, c := range map[string]struct {
		file          string
		offset, limit int
		want          string
	}{
		"whole":        {file: "a\n\nb", want: "f: lines 1-3 of 3\n1\ta\n2\t\n3\tb\n"},
		"a part":       {"a\nb\nc\nd", 2, 1, "f: lines 2-2 of 4\n2\tb\n[2 more not shown]\n"},
		"past the end": {"a\nb\n", 3, 0, "error: f: offset 3 is past its end; the last line is 2"},
		"empty":        {want: "f: the file is empty"},
		"BOM and CRLF": {file: "\ufeffa\r\n", want: "f: lines 1-1 of 1\n1\ta\n"},
		"UTF-16 LE":    {file: "\xff\xfe\xe9\x00\n\x00", want: "f: lines 1-1 of 1\n1\té\n"},
		"UTF-16 BE":    {file: "\xfe\xff\x00\xe9", want: "f: lines 1-1 of 1\n1\té\n"},
		"cp1252":       {file: "caf\xe9\n", want: "f: lines 1-1 of 1\n1\tcaf\ufffd\n"},
		"binary":       {file: "\x7fELF\x00", want: "error: f: it is a binary file of 5 bytes; inspect it with a command"},
	} {
		s := start(t, tree{"f": c.file})
		if got := s.call(s.Read, args{"path": s.w.Abs("f"), "offset": c.offset, "limit": c.limit}).Text(); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestWhatIsNotAFileIsRefusedAtOnce(t *testing.T) {
	s := start(t, tree{"d/": ""})
	testtree.Must(t, exec.Command(testenv.Program(t, "mkfifo"), s.w.Abs("pipe")).Run())
	for path, want := range map[string]string{"pipe": "a pipe", os.DevNull: "device"} {
		s.expect(s.Read, args{"path": path}, want)
		s.expect(s.Write, args{"path": path, "content": "a"}, want)
	}
	s.expect(s.Write, args{"path": "d", "content": "a"}, "a folder")
	s.expect(s.Read, args{"path": "none"}, "none: there is no such file")
}

func TestReadingStaysWithinItsBudget(t *testing.T) {
	s := start(t, tree{
		"many":    strings.Repeat("line\n", 100_000),
		"invalid": strings.Repeat(strings.Repeat("\xe9", 9000)+"\n", 20),
		"keys":    strings.Repeat(key+"é", 10_000) + "\nnext\n",
	})
	for window, limit := range map[int]int{0: 40_000, 1_000_000: 40_000, 8000: 8500} {
		s.cfg.Window = window
		for path, want := range map[string]string{"many": "of 100000", "invalid": "more not shown", "keys": "the line has 200001 bytes]\n2\tnext"} {
			got := s.call(s.Read, args{"path": path}).Text()
			if len(got) > limit || !utf8.ValidString(got) || strings.Contains(got, "sk") || !strings.Contains(got, want) {
				t.Errorf("%s in a window of %d: %d bytes, ending %q", path, window, len(got), got[len(got)-80:])
			}
		}
	}
}

func TestAHugeLineIsReadInFlatMemory(t *testing.T) {
	s := start(t, tree{"f": strings.Repeat("x", 10_000)})
	testtree.Must(t, os.Truncate(s.w.Abs("f"), 80<<20))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s.expect(s.Read, args{"path": "f"}, "the line has 83886080 bytes")
	s.expect(s.Edit, args{"path": "f", "old_string": "x", "new_string": "y"}, "up to 64 MiB")
	testtree.Must(t, os.Truncate(s.w.Abs("f"), maxSize+1))
	s.expect(s.Read, args{"path": "f"}, "over 1 GiB")
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 4<<20 {
		t.Errorf("allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestImagesAreSentInAFormThatProvidersTake(t *testing.T) {
	picture := func(width, height int, encode func(io.Writer, image.Image) error) string {
		var data strings.Builder
		testtree.Must(t, encode(&data, image.NewGray(image.Rect(0, 0, width, height))))
		return data.String()
	}
	small := picture(30, 20, png.Encode)
	s := start(t, tree{
		"small.jpg": small,
		"wide.png":  picture(4000, 10, png.Encode),
		"heavy.png": small + strings.Repeat("\x00", maxSentBytes),
		"a.gif":     picture(30, 20, func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) }),
		"cut.png":   small[:len(small)-20],
		"vast.gif":  "GIF89a\xff\xff\xff\xff\x00\x00\x00",
	})
	for path, width := range map[string]int{"small.jpg": 30, "wide.png": 2000, "heavy.png": 30, "a.gif": 30} {
		result := s.call(s.Read, args{"path": path})
		if len(result.Images) != 1 {
			t.Fatalf("%s: %s", path, result.Text())
		}
		sent := result.Images[0]
		got, err := png.DecodeConfig(bytes.NewReader(sent.Data))
		if err != nil || got.Width != width || sent.MediaType != "image/png" || len(sent.Data) > maxSentBytes {
			t.Errorf("%s: %s of %d bytes, %d wide, %v", path, sent.MediaType, len(sent.Data), got.Width, err)
		}
	}
	s.expect(s.Read, args{"path": "cut.png"}, "cannot be decoded")
	s.expect(s.Read, args{"path": "vast.gif"}, "make a smaller copy")
	s.cfg.Images = false
	s.expect(s.Read, args{"path": "small.jpg"}, "does not take images")
}

func TestAFileThatBecameALinkAfterItWasAllowedIsNotRead(t *testing.T) {
	s := start(t, tree{"private": "secret\n"})
	action, err := s.prepare(s.Read, args{"path": "f"})
	testtree.Must(t, err)
	tree{"f": "-> private"}.Write(t, s.w)
	if result := action.Run(t.Context(), nil); !strings.Contains(result.Output, "became a link") {
		t.Errorf("got %+v", result)
	}
}
