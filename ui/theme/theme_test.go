package theme

import (
	"math"
	"testing"

	"github.com/gdamore/tcell/v2"
)

// luminance follows WCAG 2.
func luminance(c tcell.Color) float64 {
	linear := func(v int32) float64 {
		if s := float64(v) / 255; s > 0.04045 {
			return math.Pow((s+0.055)/1.055, 2.4)
		}
		return float64(v) / 255 / 12.92
	}
	r, g, b := c.RGB()
	return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
}

func TestTextIsReadableOnCommonBackgrounds(t *testing.T) {
	backgrounds := map[Name][]int32{Dark: {0x000000, 0x1e1e1e, 0x282c34, 0x002b36}, Light: {0xffffff, 0xfdf6e3, 0xeff1f5}}
	for name, pages := range backgrounds {
		for _, colours := range []int{256, 1 << 24} {
			for role := Muted; role < roles; role++ {
				for _, page := range pages {
					ink, band, _ := New(name, colours).Resolve(role).Decompose()
					if !band.Valid() {
						band = tcell.NewHexColor(page)
					}
					a, b := luminance(ink)+0.05, luminance(band)+0.05
					if ratio := max(a/b, b/a); role != Border && (!ink.Valid() || ratio < 4.5) {
						t.Errorf("%s in %d colours: role %d on %06x has a contrast of %.2f", name, colours, role, page, ratio)
					}
				}
			}
		}
	}
}

func TestPoorerTerminalsGetLessColour(t *testing.T) {
	for role := range roles {
		if ink, band, _ := New(Mono, 1<<24).Resolve(role).Decompose(); ink.Valid() || band.Valid() {
			t.Errorf("mono colours role %d", role)
		}
		if ink, band, _ := New(Dark, 16).Resolve(role).Decompose(); ink > tcell.ColorSilver || band.Valid() {
			t.Errorf("role %d needs more than the basic text colours", role)
		}
	}
}

func TestGuessReadsTheBackground(t *testing.T) {
	for colours, want := range map[string]Name{"": Dark, "15;0": Dark, "0;15": Light, "0;default;7": Light, "7;8": Dark, "x": Dark} {
		if got := Guess(colours); got != want {
			t.Errorf("%q gave %s", colours, got)
		}
	}
}

func TestCodeIsReadableOnADiffsBands(t *testing.T) {
	for _, name := range []Name{Dark, Light} {
		for _, colours := range []int{256, 1 << 24} {
			for _, role := range []Style{Plain, Muted, Code, Keyword, Literal, Quoted, Function} {
				for _, band := range []Style{Added, Removed} {
					ink, tint, _ := New(name, colours).Resolve(role.On(band)).Decompose()
					a, b := luminance(ink)+0.05, luminance(tint)+0.05
					if ratio := max(a/b, b/a); !tint.Valid() || ratio < 4.5 {
						t.Errorf("%s in %d colours: role %d on %d has a contrast of %.2f", name, colours, role, band, ratio)
					}
				}
			}
		}
	}
}
