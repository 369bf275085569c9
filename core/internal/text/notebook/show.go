package notebook

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/vtcode-go/vtcode/core/internal/text/textfile"
)

// maxOutput is how many bytes of one output are shown.
const maxOutput = 2000

// An output is something that running a cell produced.
type output struct {
	Text      Text                       `json:"text"`
	Data      map[string]json.RawMessage `json:"data"`
	ErrorName string                     `json:"ename"`
	Error     string                     `json:"evalue"`
}

// Show returns cells as text. An output is cut short, and one that is not text
// is only named. hide masks keys, which has to happen before any cut.
func Show(cells []Cell, hide func(string) string) string {
	var out strings.Builder
	section := func(title, text string) {
		fmt.Fprintf(&out, "--- %s ---\n", title)
		if text != "" {
			out.WriteString(strings.TrimSuffix(text, "\n") + "\n")
		}
	}
	for i, cell := range cells {
		section(fmt.Sprintf("cell %d, %s", i+1, cell.Type), string(cell.Source))
		for _, o := range cell.Outputs {
			title := "output"
			if len(o.Data) > 0 {
				title += ": " + strings.Join(slices.Sorted(maps.Keys(o.Data)), ", ")
			}
			section(title, textfile.Clip(hide(ansi.Strip(o.text())), 0, maxOutput))
		}
	}
	return out.String()
}

func (o output) text() string {
	if o.ErrorName != "" {
		return o.ErrorName + ": " + o.Error
	}
	text := o.Text
	_ = json.Unmarshal(o.Data["text/plain"], &text) // most outputs have none
	return string(text)
}
