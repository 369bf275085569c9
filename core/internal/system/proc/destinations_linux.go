package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Destinations returns the paths at which what is written to a file ends up: its
// own, or for a pipe those that the rest of the pipeline has open, as tee does.
func Destinations(file *os.File) []string {
	target, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(int(file.Fd())))
	targets := []string{target}
	for i := 0; i < len(targets); i++ {
		if strings.HasPrefix(targets[i], "pipe:") {
			for _, next := range writtenByReaders(targets[i]) {
				if !slices.Contains(targets, next) {
					targets = append(targets, next)
				}
			}
		}
	}
	return slices.DeleteFunc(targets, func(target string) bool { return !filepath.IsAbs(target) })
}

// writtenByReaders lists what is open for writing in the processes whose stdin is pipe.
func writtenByReaders(pipe string) (targets []string) {
	for pid := range processes() {
		if stdin, _ := os.Readlink(about(pid, "fd/0")); stdin != pipe {
			continue
		}
		for _, fd := range names(about(pid, "fd")) {
			// A link's mode says how the file was opened.
			link := about(pid, "fd/"+fd)
			if info, err := os.Lstat(link); err == nil && info.Mode()&0o200 != 0 {
				target, _ := os.Readlink(link)
				targets = append(targets, target)
			}
		}
	}
	return targets
}
