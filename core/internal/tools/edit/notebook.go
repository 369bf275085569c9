package edit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/text/notebook"
)

var errNoCell = errors.New("no cell holds that text; quote a part of one cell's source, as read_file shows it")

// applyToNotebook is [Op.apply] for a notebook. The model reads one as cells, so
// its text is looked for in their sources first, and only then in the JSON.
func (op Op) applyToNotebook(text string) (outcome, error) {
	if _, err := notebook.Parse(text); err != nil {
		return op.apply(text) // a broken one can be mended as text
	}
	out, err := op.applyToCells(text)
	if !errors.Is(err, errNoCell) {
		return out, err
	}
	out, err = op.apply(text)
	if _, missed := errors.AsType[*missError](err); missed {
		return outcome{}, errNoCell
	} else if err != nil {
		return outcome{}, err
	}
	if _, err := notebook.Parse(out.text); err != nil {
		return outcome{}, fmt.Errorf("that would break the notebook (%w); change the text of one cell at a time", err)
	}
	return out, nil
}

func (op Op) applyToCells(text string) (out outcome, err error) {
	if op.kind == substitute && op.old != "" {
		return op.applyToCell(text)
	}
	if op.kind != update {
		return outcome{}, errNoCell
	}
	out.text = text
	for _, h := range op.hunks {
		if out, err = (Op{kind: update, hunks: []hunk{h}}).applyToCell(out.text); err != nil {
			return outcome{}, err
		}
	}
	return out, nil
}

// applyToCell changes the cell that op matches best, or with op.all each such cell.
func (op Op) applyToCell(text string) (outcome, error) {
	cells, err := notebook.Parse(text)
	if err != nil {
		return outcome{}, err
	}
	var matched []int
	changed, best := map[int]outcome{}, tolerances
	for i, cell := range cells {
		out, err := op.apply(string(cell.Source))
		if _, missed := errors.AsType[*missError](err); missed {
			continue
		} else if err != nil {
			return outcome{}, fmt.Errorf("cell %d: %w", i+1, err)
		}
		if out.tolerance < best {
			matched, best = nil, out.tolerance
		}
		if out.tolerance == best {
			matched, changed[i] = append(matched, i), out
		}
	}
	switch {
	case len(matched) == 0:
		return outcome{}, errNoCell
	case len(matched) > 1 && !op.all:
		return outcome{}, fmt.Errorf("the text is in %d cells, such as %d and %d; add neighbouring lines to pick one",
			len(matched), matched[0]+1, matched[1]+1)
	}
	total := outcome{text: text, tolerance: best}
	for _, i := range slices.Backward(matched) {
		total.text = cells[i].SetSource(total.text, changed[i].text)
		total.places += changed[i].places
	}
	return total, nil
}
