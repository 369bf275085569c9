package feature

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vtcode-go/vtcode/core/internal/system/smallfile"
)

// maxRemembered is how many of the texts that NameOnce has said are kept.
const maxRemembered = 2000

// NameOnce tells the user of things in their files that vtcode has no use for. What a
// person has been told is remembered, and no later session says it again.
func (h *Host) NameOnce(texts ...string) {
	told := smallfile.JSON[[]string]{Path: filepath.Join(h.Env().Sources.Dirs.State, "named.json"), Version: 1}
	var before, digests []string
	for _, text := range texts {
		if _, seen := h.Root().warned.LoadOrStore(text, true); seen {
			continue
		}
		if before == nil {
			before, _ = told.Load() // a damaged file only repeats them
		}
		if digest := fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))); !slices.Contains(before, digest) {
			h.Warn(text)
			digests = append(digests, digest)
		}
	}
	if len(digests) > 0 && h.Attended() {
		_ = told.Update(func(all *[]string) { // as above
			*all = append((*all)[max(0, len(*all)-maxRemembered):], digests...)
		})
	}
}
