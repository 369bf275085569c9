package proc

import (
	"fmt"
	"strings"
	"testing"
)

func TestLongOutputKeepsItsEnds(t *testing.T) {
	var output HeadAndTail
	fmt.Fprint(&output, "first")
	for range 10 << 10 {
		fmt.Fprint(&output, strings.Repeat("x", 1<<10))
	}
	fmt.Fprint(&output, "last")
	got := output.String()
	if len(got) > 2*keptBytes+100 || !strings.HasPrefix(got, "firstx") || !strings.HasSuffix(got, "xlast") || !strings.Contains(got, "[6291465 bytes left out]") {
		t.Errorf("got %d bytes, %q to %q", len(got), got[:10], got[len(got)-10:])
	}
}
