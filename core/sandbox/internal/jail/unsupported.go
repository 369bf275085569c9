//go:build !linux && !darwin

package jail

import (
	"errors"
	"os"
	"sync/atomic"

	"github.com/vtcode-go/vtcode/core/internal/system/proc"
)

var errUnreached = errors.New("this system has no sandbox")

// With no method there is never a helper, but the code that would use one compiles.
type helper struct {
	syscalls *os.File
	running  atomic.Int32
	lingers  atomic.Bool
}

func methods() []Method                              { return nil }
func play(string) error                              { return errUnreached }
func (*helper) update(Plan) error                    { return errUnreached }
func (*helper) launch(proc.Spec) (proc.Child, error) { return nil, errUnreached }
func (*helper) openFolder(string) (*os.Root, error)  { return nil, errUnreached }
func (*helper) stillLingers() bool                   { return false }
func (*helper) close()                               {}
