package changes

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/git"
	"github.com/vtcode-go/vtcode/core/internal/system/overwrite"
)

// blobSizes remembers which blobs Git has confirmed to be of which size, since
// asking it about a whole repository takes longer than all the rest of a first scan.
type blobSizes struct {
	known []uint64 // in order
	added []uint64
}

// maxBlobSizes is how many are remembered before starting afresh.
const maxBlobSizes = 1 << 19

func sizeKey(id git.ObjectID, size int64) uint64 {
	return binary.BigEndian.Uint64(id[:]) ^ uint64(size)
}

func (b *blobSizes) has(id git.ObjectID, size int64) bool {
	_, found := slices.BinarySearch(b.known, sizeKey(id, size))
	return found
}

func (b *blobSizes) add(id git.ObjectID, size int64) { b.added = append(b.added, sizeKey(id, size)) }

func (m *mirror) readSizes() *blobSizes {
	data, _ := os.ReadFile(join(m.dir, "sizes")) // with none, Git is asked
	b := &blobSizes{known: make([]uint64, len(data)/8)}
	for i := range b.known {
		b.known[i] = binary.BigEndian.Uint64(data[8*i:])
	}
	return b
}

func (m *mirror) writeSizes(b *blobSizes) {
	if len(b.added) == 0 {
		return
	}
	if len(b.known) < maxBlobSizes {
		b.added = append(b.added, b.known...)
	}
	slices.Sort(b.added)
	data, _ := binary.Append(nil, binary.BigEndian, b.added) // numbers always encode
	if !exists(m.dir) && errors.Join(os.MkdirAll(m.dir, 0o700), m.save()) != nil {
		return
	}
	_ = overwrite.File(join(m.dir, "sizes"), data, 0o600) // or else Git is asked again
}
