// Package overwrite gives a file new content, and keeps all else that it has: its
// mode, owner, extended attributes, access control list and other names.
package overwrite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
)

// File makes data the content of the regular file at path. If there is none, it
// makes one with perm.
func File(path string, data []byte, perm fs.FileMode) error {
	temp := Temp(path)
	defer func() { _ = Remove(temp) }() // unless it was renamed away
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		if err := Put(temp, string(data), os.O_CREATE|os.O_EXCL, perm); err != nil {
			return err
		}
		return Rename(temp, path)
	}
	d, err := Stage(path, temp, string(data), info)
	if err != nil {
		return err
	}
	// A file that is another user's, or a running program, can only be replaced. So can
	// one that a full disk has left half written.
	if err = d.Swap(Rename); err != nil && os.Rename(temp, path) != nil {
		return err
	}
	return nil
}

// Temp returns an unused name beside path.
func Temp(path string) string {
	return filepath.Join(filepath.Dir(path), fmt.Sprintf(".vtcode-%016x.tmp", rand.Uint64()))
}

// IsTemp reports whether a file's name is one that [Temp] gives.
func IsTemp(name string) bool {
	matched, _ := filepath.Match(".vtcode-????????????????.tmp", name) // the pattern is valid
	return matched
}

// A Draft is new content that is ready to become a file's.
type Draft struct {
	path, temp, data string
	// inPlace says that temp cannot stand in for the file. It then only outlasts a
	// crash in the middle of the write.
	inPlace bool
}

// Stage writes data to temp, for the regular file at path which info describes.
// The caller removes temp in the end.
func Stage(path, temp, data string, info fs.FileInfo) (Draft, error) {
	err := Put(temp, data, os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil && !errors.Is(err, fs.ErrPermission) { // in a closed folder the file may still be open to us
		return Draft{}, err
	}
	return Draft{path, temp, data, err != nil || Inherit(temp, path, info) != nil || Links(info) > 1}, nil
}

// Swap gives the file its new content: in one step if that loses nothing, and
// otherwise in place.
func (d Draft) Swap(rename func(from, to string) error) error {
	if !d.inPlace {
		// A file that is mounted by itself, as in a container, cannot be renamed over.
		if err := rename(d.temp, d.path); !errors.Is(err, syscall.EBUSY) {
			return err
		}
	}
	return Put(d.path, d.data, 0, 0)
}

// Inherit gives path what it can of the owner, attributes and mode of the file or
// link at source, which info describes.
func Inherit(path, source string, info fs.FileInfo) error {
	err := chown(path, info)
	if info.Mode().IsRegular() {
		err = errors.Join(err, copyAttributes(path, source), os.Chmod(path, info.Mode()))
	}
	return err
}

// Put makes data the content of path, and returns once it is on the disk.
func Put(path, data string, flags int, perm fs.FileMode) error {
	var f *os.File
	err := whenFree(func() (err error) {
		f, err = os.OpenFile(path, os.O_WRONLY|flags, perm)
		return err
	})
	if err != nil {
		return err
	}
	if _, err = f.WriteString(data); err == nil {
		err = cmp.Or(f.Truncate(int64(len(data))), f.Sync())
	}
	return cmp.Or(err, f.Close())
}
