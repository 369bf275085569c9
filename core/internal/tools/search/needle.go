package search

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

// byFrequency lists the bytes of source code, the most common first.
const byFrequency = " etnsir\tao\nc_ldfpu,()h0m/.g\"=ySxbET1v:ACRI*kON-P{}wLDM2F#BGU;34'X56KVH9[8]7\\Y<zW>&+q|!j%`JQZ@?~^$"

// common is how many bytes of byFrequency occur too often to leap between.
const common = 36

// A needle is a string to look for, by way of its rarest bytes.
type needle struct {
	text []byte
	// fold says that text is in lower case and that ASCII case is ignored.
	fold bool
	// first and second are the offsets in text of its two rarest bytes.
	first, second int
	// leap says that the rarest byte is rare, and has one case.
	leap bool
}

func newNeedle(text string, fold bool) needle {
	rarity := func(i int) int {
		if n := strings.IndexByte(byFrequency, text[i]); n >= 0 || text[i] >= 0xc0 {
			return n // the first byte of a character is shared by its whole script
		}
		return len(byFrequency)
	}
	offsets := make([]int, len(text))
	for i := range offsets {
		offsets[i] = i
	}
	slices.SortStableFunc(offsets, func(a, b int) int { return rarity(b) - rarity(a) })
	n := needle{text: []byte(text), fold: fold, first: offsets[0], second: offsets[min(1, len(text)-1)]}
	n.leap = rarity(n.first) >= common && (!fold || text[n.first] < 'a' || text[n.first] > 'z')
	return n
}

// index returns the offset of the first occurrence in data, or -1.
func (n *needle) index(data []byte) int {
	last := len(data) - len(n.text)
	for at := 0; at <= last; {
		// Each way of skipping stops at or shortly before the next occurrence.
		end := 0
		if n.leap {
			i := bytes.IndexByte(data[at+n.first:last+n.first+1], n.text[n.first])
			if i < 0 {
				break
			}
			at += i
			end = at + 1
		} else {
			at += skip(data[at+n.first:last+n.first+1], data[at+n.second:], n.text[n.first], n.text[n.second])
			end = min(at+stride, last+1)
		}
		for ; at < end; at++ {
			if data[at+n.first]|0x20 == n.text[n.first]|0x20 && n.starts(data[at:]) {
				return at
			}
		}
	}
	return -1
}

// stride is how many offsets skip tests at a time.
const stride = 16

// skip returns how many offsets, in whole strides, do not have a in x along
// with b in y, in either case. It tests eight with each machine word.
func skip(x, y []byte, a, b byte) (n int) {
	const ones, cases, highs = 0x0101010101010101, 0x2020202020202020, 0x8080808080808080
	as, bs := uint64(a)*ones, uint64(b)*ones
	for y = y[:len(x)]; n+stride <= len(x); n += stride {
		xs, ys := x[n:n+stride:n+stride], y[n:n+stride:n+stride]
		low := (binary.LittleEndian.Uint64(xs) ^ as | (binary.LittleEndian.Uint64(ys) ^ bs)) &^ cases
		high := (binary.LittleEndian.Uint64(xs[8:]) ^ as | (binary.LittleEndian.Uint64(ys[8:]) ^ bs)) &^ cases
		if ((low-ones)&^low|(high-ones)&^high)&highs != 0 { // one of them has a zero byte
			break
		}
	}
	return n
}

func (n *needle) starts(data []byte) bool {
	for i, want := range n.text {
		if b := data[i]; b != want && (!n.fold || b < 'A' || b > 'Z' || b+'a'-'A' != want) {
			return false
		}
	}
	return true
}
