package compaction

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vtcode-go/vtcode/core/event"
	"github.com/vtcode-go/vtcode/core/internal/model/history"
	"github.com/vtcode-go/vtcode/core/internal/model/prompts"
	"github.com/vtcode-go/vtcode/core/llm"
	"github.com/vtcode-go/vtcode/core/spool"
)

const (
	// A result is masked from minMasked tokens, and then takes about stubTokens.
	minMasked, stubTokens = 150, 70
	// minShare is the fewest tokens in which text can be cut and still name its file.
	minShare = 200
)

func resultTokens(r llm.Result) int { return history.Estimate(&llm.Message{Results: []llm.Result{r}}) }

func (j *job) maskable() (results []llm.Result) {
	for _, m := range j.old {
		for _, r := range m.Results {
			if resultTokens(r) >= minMasked {
				results = append(results, r)
			}
		}
	}
	return results
}

// maskingSuffices reports whether masking frees half of the limit, and leaves
// room enough that the next compaction is not due at once.
func (j *job) maskingSuffices() bool {
	freed := 0
	for _, r := range j.maskable() {
		freed += resultTokens(r) - stubTokens
	}
	return freed >= j.limit/2 && j.Size.MessageHistory-freed <= j.free*3/4
}

// maskOld returns a stub for each old result that is worth one and is safe in a file.
func (j *job) maskOld() map[string]string {
	masked := map[string]string{}
	for _, r := range j.maskable() {
		stub := r.Text
		if len(r.Text) >= minMasked*history.BytesPerToken {
			path := j.envelope.spools[r.Call.ID]
			if path == "" {
				path = j.Spools.Bound(r.Text, spool.MinLimit).Path
			}
			if path == "" {
				continue
			}
			first, _, _ := strings.Cut(r.Text, "\n")
			stub = prompts.Text("masked", fmt.Sprintf("%.80s", first), path)
		}
		masked[r.Call.ID] = withoutImages(stub, r.Images)
	}
	return masked
}

// trim cuts the results of a batch until it fits in share tokens, and reports
// whether it then does.
func (j *job) trim(reply, answer *llm.Message, share int) bool {
	each := fairShare(share-history.Estimate(reply, &llm.Message{Parts: answer.Parts}), answer.Results, resultTokens)
	if each < minShare {
		return false
	}
	j.trimmed = map[string]string{}
	for _, r := range answer.Results {
		if resultTokens(r) > each {
			j.trimmed[r.Call.ID] = withoutImages(j.preview(r.Text, each), r.Images)
		}
	}
	return true
}

func withoutImages(text string, images []event.Image) string {
	if len(images) > 0 {
		text += "\n" + prompts.Text("masked_images")
	}
	return text
}

// preview returns text if it fits in share tokens, and else its start and end
// with the path of the whole.
func (j *job) preview(text string, share int) string {
	if len(text) <= share*history.BytesPerToken {
		return text
	}
	p := j.Spools.Bound(text, (share-stubTokens)*history.BytesPerToken)
	return cmp.Or(strings.TrimSpace(p.Header()+"\n"+p.Text), clip(text, spool.MinLimit))
}

// fairShare returns the largest size that items can be cut to and fit in total.
// What the small ones do not need goes to the others.
func fairShare[T any](total int, items []T, size func(T) int) int {
	sizes := make([]int, len(items))
	for i, item := range items {
		sizes[i] = size(item)
	}
	slices.Sort(sizes)
	left := total
	for i, n := range sizes {
		if each := left / (len(sizes) - i); n > each {
			return each
		}
		left -= n
	}
	return total
}

// clip cuts the middle out of text that is over limit bytes.
func clip(text string, limit int) string {
	const mark = "\n[…]\n"
	if len(text) <= limit {
		return text
	}
	half := max(limit-len(mark), 0) / 2
	return strings.ToValidUTF8(text[:half]+mark+text[len(text)-half:], "")
}
