// Package textfile opens files as people really save them, and cuts what they
// hold down to what a model can be shown.
package textfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// HeadSize is how many bytes decide whether a file is binary, as in Git.
const HeadSize = 8000

// The byte order marks.
const (
	BOM        = "\xef\xbb\xbf"
	BOMUTF16LE = "\xff\xfe"
	BOMUTF16BE = "\xfe\xff"
)

// Regular returns an error that says what a file is, unless it is a regular one.
func Regular(mode fs.FileMode) error {
	switch {
	case mode.IsRegular():
		return nil
	case mode.IsDir():
		return errors.New("it is a folder; name a file in it")
	}
	return errors.New("it is a pipe, socket or device; name a regular file")
}

// Open opens a regular file for reading. It leaves pipes and devices
// untouched, since merely opening one can block or have an effect.
func Open(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil {
		err = Regular(info.Mode())
	}
	if err != nil {
		return nil, nil, err
	}
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return f, info, err
}

// Cause strips from err the system call and the absolute path that package os
// adds, for a message that names the file in its own way.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}

// Marked reports whether a file that starts with head has a byte order mark.
func Marked(head []byte) bool {
	return bytes.HasPrefix(head, []byte(BOM)) || bytes.HasPrefix(head, []byte(BOMUTF16LE)) || bytes.HasPrefix(head, []byte(BOMUTF16BE))
}

// Unmark returns the text of r in UTF-8 if r starts with a byte order mark,
// which it drops, and otherwise the bytes of r as they are.
func Unmark(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// Binary reports whether data, the start of a file after [Unmark], is not text.
func Binary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), HeadSize)], 0) >= 0 }
