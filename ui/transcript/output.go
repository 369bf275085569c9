package transcript

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/ui/diff"
	"github.com/vtcode-go/vtcode/ui/pager"
	"github.com/vtcode-go/vtcode/ui/styled"
	"github.com/vtcode-go/vtcode/ui/theme"
)

// How much output is shown for a running call, and in compact mode for a failed one.
const (
	tailRows      = 10
	shortTailRows = 5
	excerptRows   = 6
	excerptBytes  = 1024
)

func outputMargin() styled.Line { return styled.Text("  │ ", theme.Border).Gutter() }

// lastRows returns the last n lines of output, in one row each.
func lastRows(output string, n, width int) (rows []styled.Line) {
	for output = strings.TrimRight(output, "\r\n"); output != "" && len(rows) < n; {
		start := strings.LastIndexByte(output, '\n') + 1
		text := styled.Clip(strings.TrimSuffix(output[start:], "\r"), pager.MaxPiece)
		rows = append(rows, styled.Join(outputMargin(), styled.Text(text, theme.Muted)).Truncate(width))
		output = output[:max(start-1, 0)]
	}
	slices.Reverse(rows)
	return rows
}

func countLines(output string) int {
	if output = strings.TrimRight(output, "\r\n"); output == "" {
		return 0
	}
	return strings.Count(output, "\n") + 1
}

func outputFormat() pager.Format {
	return pager.Format{Style: theme.Muted, Lead: outputMargin(), Margin: outputMargin()}
}

// spooled returns the size of the output that a command's result shows only part of, or "".
func spooled(result event.Result) string {
	_, rest, _ := strings.Cut(result.Header, "spooled_bytes: ")
	digits, _, _ := strings.Cut(rest, "\n")
	size, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || result.Process == nil {
		return ""
	}
	return styled.Size(size)
}

// elided is the row that stands for output which is not shown.
func elided(text string) styled.Line {
	return styled.Join(outputMargin(), styled.Text("… "+text, theme.Muted))
}

func excerpt(result event.Result) *pager.Block {
	var above []styled.Line
	if size, hidden := spooled(result), countLines(result.Output)-excerptRows; size != "" {
		above = append(above, elided("the end of "+size+" (Ctrl+T)"))
	} else if hidden > 0 {
		above = append(above, elided(styled.Count(hidden, "earlier line")))
	}
	return &pager.Block{Rows: func(width int) []styled.Line {
		return slices.Concat(above, lastRows(result.Output, excerptRows, width))
	}}
}

// output returns everything that a result holds of what its call printed.
func (t *Transcript) output(result event.Result) (blocks pager.Blocks) {
	if result.Process != nil && diff.IsGit(result.Output) {
		blocks = t.Diffs.Blocks("", result.Output)
	} else {
		blocks = outputFormat().Blocks(result.Output)
	}
	if size := spooled(result); size != "" {
		blocks = append(blocks, pager.Row(elided("shortened from "+size+" (Ctrl+T)")))
	}
	return blocks
}
