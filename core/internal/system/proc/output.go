package proc

import "fmt"

// keptBytes is how much is kept of each end of a command's output.
const keptBytes = 2 << 20

// HeadAndTail collects the start and the end of some output, in bounded memory.
type HeadAndTail struct {
	head, tail []byte
	total      int64
}

func (b *HeadAndTail) Write(p []byte) (int, error) {
	b.total += int64(len(p))
	room := min(keptBytes-len(b.head), len(p))
	b.head = append(b.head, p[:room]...)
	b.tail = append(b.tail, p[room:]...)
	if len(b.tail) > 2*keptBytes {
		b.tail = append(b.tail[:0], b.tail[len(b.tail)-keptBytes:]...)
	}
	return len(p), nil
}

func (b *HeadAndTail) String() string {
	tail := b.tail[max(0, len(b.tail)-keptBytes):]
	omitted := b.total - int64(len(b.head)+len(tail))
	if omitted == 0 {
		return string(b.head) + string(tail)
	}
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", b.head, omitted, tail)
}
