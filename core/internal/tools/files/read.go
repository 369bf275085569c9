package files

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/internal/text/notebook"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
	"github.com/vtcode-go/vtcode/core/internal/tools/edit"
	"github.com/vtcode-go/vtcode/core/tool"
)

// bufferSize exceeds the longest line that is shown by more than any key's
// length, so the start of a longer line can be masked before it is cut.
const bufferSize = 64 << 10

// maxSize bounds the time that it takes to count a file's lines.
const maxSize = 1 << 30

type readArgs struct {
	Path   string `json:"path" required:"true" alias:"file_path,file,filename,absolute_path,target_file"`
	Offset int    `json:"offset" alias:"start_line,line_start"`
	Limit  int    `json:"limit"`
	End    int    `json:"end_line" alias:"line_end"`
}

func (t task) prepareRead(raw json.RawMessage) (tool.Action, error) {
	return tool.WithArgs(raw, readArgs{}, t.planRead)
}

func (t task) planRead(args readArgs) (tool.Action, error) {
	if err := checkPath(args.Path); err != nil {
		return tool.Action{}, err
	}
	if args.Offset < 0 {
		return tool.Action{}, errors.New(`the argument "offset" must be a line number, from 1`)
	}
	wantsAll := args.Offset == 0 && args.Limit == 0 && args.End == 0
	args.Offset = max(args.Offset, 1)
	switch {
	case args.End >= args.Offset:
		args.Limit = args.End - args.Offset + 1
	case args.End > 0:
		return tool.Action{}, errors.New(`the argument "end_line" is before the first line`)
	case args.Limit <= 0:
		args.Limit = math.MaxInt
	}
	path := textfile.Lookalike(t.cfg.Workspace.Abs(args.Path))
	name := t.cfg.Workspace.Show(path)
	args.Path = t.cfg.Workspace.Resolve(path)
	shown := t.shown.digests[args.Path]
	return tool.Action{
		Effect: event.Effect{Class: event.Inspection, Title: "Read " + name, Reads: []string{args.Path}},
		Run: func(ctx context.Context, _ func(string)) event.Result {
			result, err := t.read(ctx, args)
			if err != nil {
				return failed(ctx, fmt.Errorf("%s: %w", name, textfile.Cause(err)))
			}
			if wantsAll && len(result.Seen) == 1 && result.Seen[0].Digest == shown {
				result.Header, result.Output = prompts.Text("file_unchanged"), ""
			}
			result.Header = textfile.Clip(name, len(name), 500) + ": " + result.Header
			return result
		},
	}, nil
}

func (t task) read(ctx context.Context, args readArgs) (event.Result, error) {
	if t.cfg.Workspace.Resolve(args.Path) != args.Path {
		return event.Result{}, errors.New("it became a link while this call was waiting; read it again")
	}
	if info, err := os.Stat(args.Path); err == nil && info.IsDir() {
		return t.readFolder(ctx, args)
	}
	f, info, err := textfile.Open(args.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return event.Result{}, t.missing(args.Path)
	} else if err != nil {
		return event.Result{}, err
	}
	defer f.Close()
	defer context.AfterFunc(ctx, func() { f.Close() })()

	// Only an edit asks what has been read, so a file too large for one is not summed.
	source, sum, editable := io.Reader(f), sha256.New(), info.Size() <= edit.MaxSize
	if editable {
		source = io.TeeReader(f, sum)
	}
	r := bufio.NewReaderSize(source, bufferSize)
	head, _ := r.Peek(textfile.HeadSize) // an error comes back on reading
	if textfile.Marked(head) {
		r = bufio.NewReaderSize(textfile.Unmark(r), bufferSize)
		head, _ = r.Peek(textfile.HeadSize)
	}
	if bytes.HasPrefix(head, []byte(pdfMark)) {
		return t.cfg.pdf(r, info.Size())
	}
	if textfile.Binary(head) {
		return t.cfg.Image(r, info.Size())
	}
	if info.Size() > maxSize {
		return event.Result{}, fmt.Errorf("it is over %d GiB; read a part with a command such as head or tail", maxSize>>30)
	}
	asCells := false
	if editable && notebook.Is(args.Path) {
		if r, asCells, err = t.cfg.cellsOf(r); err != nil {
			return event.Result{}, err
		}
	}
	p := page{mask: t.cfg.Mask, budget: textfile.Budget(t.cfg.Window)}
	if err := p.fill(r, args.Offset, args.Limit); err != nil {
		return event.Result{}, err
	}
	result := p.result()
	if asCells {
		result.Header += ", " + prompts.Text("notebook_cells")
	} else if editable && !p.cut {
		result.Seen = []event.FileVersion{p.version(args.Path, sum)}
	}
	return result, nil
}

// missing explains that a file does not exist. Small models make up a folder for a
// file that is at the top of the workspace.
func (t task) missing(path string) error {
	name := filepath.Base(path)
	if info, err := os.Stat(t.cfg.Workspace.Abs(name)); err == nil && !info.IsDir() {
		return fmt.Errorf("there is no such file, but the workspace has one of that name; call read_file again with the path %q", name)
	}
	return errors.New("there is no such file; look for it by name with code_search")
}
