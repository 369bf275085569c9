package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/vtcode-go/vtcode/core/unstable"
)

// An output keeps the first failure to write, so that no command has to check
// each line, and none succeeds with its result lost.
type output struct {
	to  io.Writer
	err error
}

func (o *output) Write(data []byte) (int, error) {
	n, err := o.to.Write(data)
	if err != nil && o.err == nil {
		o.err = fmt.Errorf("cannot write the output: %w", err)
	}
	return n, err
}

// printf prints text that may hold what a file or a model chose.
func printf(w io.Writer, format string, args ...any) {
	_, _ = io.WriteString(w, unstable.Printable(fmt.Sprintf(format, args...))) // an output keeps it, and stderr cannot be told
}

// table aligns the tab-separated rows that fill prints.
func table(out io.Writer, fill func(io.Writer)) error {
	buffered := bufio.NewWriter(out)
	w := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	fill(w)
	return cmp.Or(w.Flush(), buffered.Flush())
}
