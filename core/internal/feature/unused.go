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
	for _, text := range texts {
		if _, seen := h.Root().warned.LoadOrStore(text, true); seen {
			continue
		}
		digest := fmt.Sprintf("%.16x", sha256.Sum256([]byte(text)))
		if digests, _ := told.Load(); slices.Contains(digests, digest) { // a damaged file only repeats it
			continue
		}
		h.Warn(text)
		if h.Attended() {
			_ = told.Update(func(digests *[]string) { // as above
				*digests = append((*digests)[max(0, len(*digests)-maxRemembered):], digest)
			})
		}
	}
}
