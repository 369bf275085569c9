package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// prose returns a page without its code blocks.
func prose(t *testing.T, path string) string {
	return regexp.MustCompile("(?s)```.*?```").ReplaceAllString(page(t, path), "")
}

// anchorsOf returns the anchors that GitHub makes of a page's headings.
func anchorsOf(t *testing.T, path string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(prose(t, path), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksLeadToFilesAndHeadings(t *testing.T) {
	localLink := regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)]+))?\)`)
	top, _ := filepath.Glob(checkout + "/*.md")
	pages, _ := filepath.Glob(checkout + "/docs/*.md")
	for _, path := range slices.Concat(top, pages) {
		for _, link := range localLink.FindAllStringSubmatch(prose(t, path), -1) {
			target, anchor := path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", filepath.Base(path), link[1])
			} else if anchor != "" && !slices.Contains(anchorsOf(t, target), anchor) {
				t.Errorf("%s links to #%s, which is no heading of %s", filepath.Base(path), anchor, filepath.Base(target))
			}
		}
	}
}
