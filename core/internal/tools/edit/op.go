package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vtcode-go/vtcode/core/internal/text/notebook"
	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// An Op is one thing that a model asks to have done to a file.
type Op struct {
	kind     kind
	path     string
	old, new string
	all      bool
	hunks    []hunk
	moveTo   string
}

type kind int

const (
	substitute kind = iota // new in place of old
	write                  // new as the whole of a file that may exist
	add                    // new as the whole of a file that must not exist
	update                 // hunks, then moveTo
	remove
	restore // new as the very bytes of a file that exists
)

// Replace returns the Op that puts repl in place of old, which must occur once
// unless all is set. An empty old stands for a file that is empty or missing.
func Replace(path, old, repl string, all bool) Op {
	return Op{path: path, kind: substitute, old: old, new: repl, all: all}
}

// Write returns the Op that creates a file, or replaces one that the model knows.
func Write(path, content string) Op { return Op{path: path, kind: write, new: content} }

// Restore returns the Op that gives a file exactly these bytes, whatever its
// encoding and line endings are now.
func Restore(path, data string) Op { return Op{path: path, kind: restore, new: data} }

// Remove returns the Op that deletes a file.
func Remove(path string) Op { return Op{path: path, kind: remove} }

// Paths returns the file as the model named it and, if it moves, its new name.
func (op Op) Paths() []string {
	if op.moveTo != "" {
		return []string{op.path, op.moveTo}
	}
	return []string{op.path}
}

// An outcome is a text after an Op.
type outcome struct {
	text      string
	places    int
	tolerance tolerance
}

// apply returns the text of an existing file after op.
func (op Op) apply(text string) (outcome, error) {
	switch {
	case op.kind == update:
		return patchText(text, op.hunks)
	case op.kind != substitute:
		return outcome{text: rewrite(text, op.new)}, nil
	case op.old == op.new:
		return outcome{}, errors.New("old_string and new_string are the same; put the changed text in new_string")
	case op.old != "":
		return replace(text, op.old, op.new, op.all)
	case text != "":
		return outcome{}, errors.New("old_string is empty but the file is not; quote the text to replace")
	}
	return outcome{text: op.new}, nil
}

// change applies op to the content of f.
func (p *Plan) change(f *file, op Op) error {
	format, text, err := decode(f.after.data)
	if err != nil {
		return err
	}
	apply := op.apply
	if notebook.Is(f.path) {
		apply = op.applyToNotebook
	}
	out, err := apply(text)
	if miss, ok := errors.AsType[*missError](err); ok {
		return fmt.Errorf("%w; %s", err, miss.advice(p.mask.Hide(text)))
	} else if err != nil {
		return err
	}
	const unknown = string(utf8.RuneError)
	if strings.Contains(out.text, unknown) && !utf8.ValidString(text) && strings.Count(out.text, unknown) > strings.Count(text, unknown) {
		return errors.New("it is not UTF-8, and " + unknown + " stands for bytes that this edit would destroy; edit only the text beside it")
	}
	if format != "" {
		out.text = strings.TrimPrefix(out.text, "\ufeff")
	}
	f.after.data = format.encode(out.text)
	f.places, f.tolerance = max(f.places, out.places), max(f.tolerance, out.tolerance)
	return nil
}

func (p *Plan) do(op Op) error {
	// Adding, deleting and moving act on a link; the rest act through it.
	onLink := op.kind == add || op.kind == remove || op.kind == update && len(op.hunks) == 0
	if op.kind == update || op.kind == substitute && op.old != "" {
		op.path = p.lookalike(op.path)
	}
	f, err := p.open(op.path, !onLink)
	switch {
	case err != nil:
		return err
	case !f.after.exists && (op.kind == add || op.kind == write || op.kind == substitute && op.old == ""):
		return p.create(f, op)
	case !f.after.exists:
		return errors.New("there is no such file; check the path, or create it")
	case op.kind == add:
		return fmt.Errorf("it already exists; change it with %q", updateFile)
	case op.kind == remove:
		f.after = state{}
		return nil
	case op.kind == restore:
		f.after.data = op.new
		return nil
	case op.kind == write && f.after.data != "" && !f.after.known:
		return errors.New("you have not read all of it as it is now; read it with read_file first, or change a part with edit_file")
	}
	if !onLink {
		if err := p.change(f, op); err != nil {
			return err
		}
	}
	if op.moveTo != "" {
		return p.move(op.path, op.moveTo)
	}
	f.after.known = f.after.known || op.kind == write
	return nil
}

// lookalike returns the path of the file that the model means by a name, which is
// the name itself if the plan already involves it.
func (p *Plan) lookalike(name string) string {
	given := p.workspace.Abs(name)
	if found := textfile.Lookalike(given); found != given && !slices.Contains(p.Reads(), p.entry(given)) {
		return found
	}
	return name
}

func (p *Plan) create(f *file, op Op) error {
	// Deleting a text file and adding it again rewrites it.
	if _, _, err := decode(f.before.data); err == nil && f.before.exists && f.before.link == "" {
		f.after = f.before
		f.after.known = true
		return p.change(f, op)
	}
	f.after = state{exists: true, data: op.new, known: true}
	return nil
}

func (p *Plan) move(from, to string) error {
	source, err := p.open(from, false)
	if err != nil {
		return err
	}
	target, err := p.open(to, false)
	switch {
	case err != nil:
		return fmt.Errorf("moving it to %s: %w", to, err)
	case target == source:
		return nil
	case target.after.exists:
		return fmt.Errorf("it cannot move to %s, which already exists; delete that first", to)
	}
	target.after, target.movedFrom = source.after, source
	target.tolerance = source.tolerance
	source.after = state{}
	return nil
}
