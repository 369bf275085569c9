//go:build !unix

package proc

import (
	"errors"
	"os"
)

var errUnsupported = errors.New("commands cannot run on this system: on Windows, run vtcode under WSL")

// NewHost returns a launcher that refuses every program, as this system has no
// process groups.
func NewHost() Launcher { return host{} }

type host struct{}

func (host) Launch(Spec) (Child, error) { return nil, errUnsupported }

func (host) Close() error { return nil }

func openTerminal() (ours, theirs *os.File, err error) { return nil, nil, errUnsupported }

type waiting struct{ file *os.File }

func (waiting) Read([]byte) (int, error) { return 0, errUnsupported }
