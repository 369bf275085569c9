package overwrite

import (
	"os"
	"time"
)

// Rename is [os.Rename], but waits a moment for a file that is in use.
func Rename(from, to string) error { return whenFree(func() error { return os.Rename(from, to) }) }

// Remove is [os.Remove], but waits a moment for a file that is in use.
func Remove(path string) error { return whenFree(func() error { return os.Remove(path) }) }

// whenFree tries for about a second, since a virus scanner or an indexer opens each
// file that has just been written.
func whenFree(try func() error) error {
	const longestPause = 512 * time.Millisecond
	err := try()
	for pause := time.Millisecond; InUse(err) && pause <= longestPause; pause *= 2 {
		time.Sleep(pause)
		err = try()
	}
	return err
}
